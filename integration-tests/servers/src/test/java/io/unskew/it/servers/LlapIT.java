package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Gives;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.MainJob;
import io.unskew.it.runtime.Prerequisites;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** LLAP, whose daemons load no jar that a query ships. */
@Tag("long")
@ExtendWith(Prerequisites.Isolated.class)
class LlapIT extends MainJob {
  private static final String INSTALLED = "unskew.admin.llap.installed";

  private static TestHive hive;

  @BeforeAll
  static void start() throws IOException, InterruptedException {
    hive = Llap.open(Map.of(INSTALLED, "true"));
  }

  @Override
  protected TestHive hive() {
    return hive;
  }

  @Test
  @Gives(Refusal.LLAP)
  void leavesAJoinAloneUnlessTheAdminVouchesForTheDaemons() {
    assertThat(hive.explain(Shop.JOIN)).containsPattern("Execution mode: .*llap");
    assertThat(
            hive.withSiteSetting(
                INSTALLED, "false", () -> hive.query(Shop.JOIN, INSTALLED + "=true")))
        .isLeftAloneBecause(Refusal.LLAP);
  }

  private static final String[] WHERE_POSSIBLE = {
    "hive.llap.execution.mode=all", "hive.cbo.enable=false"
  };

  /** A temporary function keeps its vertex out of LLAP. */
  private static void createFunction() {
    hive.once("same", "CREATE TEMPORARY FUNCTION same AS '" + Same.class.getName() + "'");
  }

  @Test
  void sendsNoHashJoinToDaemonsThatLackTheJar() {
    createFunction();
    String sql = Shop.JOIN + " WHERE same(o.day) > '' AND same(p.category) > ''";

    String plan = hive.withSiteSetting(INSTALLED, "false", () -> hive.explain(sql, WHERE_POSSIBLE));

    assertThat(plan)
        .contains("Salted Reduce Sink")
        .containsPattern("Execution mode: llap\\s+Reduce Operator Tree:\\s+Merge Join");
  }

  @Test
  void movesNoFunctionIntoLlapThatHiveKeptOut() {
    createFunction();
    String sql = Shop.JOIN.replace("p.category FROM", "same(p.category) FROM");

    assertThat(hive.explain(sql, TestHive.with(WHERE_POSSIBLE, "unskew.remedy=bypass")))
        .contains("Salted Reduce Sink", "Execution mode: vectorized, llap")
        .doesNotContain("Hot Key Join");
  }

  /** Returns its argument. */
  @SuppressWarnings("deprecation") // The simple kind of function is enough.
  public static final class Same extends UDF {
    public String evaluate(String value) {
      return value;
    }
  }
}
