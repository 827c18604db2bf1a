package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.runtime.MainJob;
import io.unskew.it.runtime.Prerequisites;
import io.unskew.plan.Refusal;
import java.io.IOException;
import java.util.Map;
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
  void leavesAJoinAloneUnlessTheAdminVouchesForTheDaemons() {
    assertThat(hive.explain(Shop.JOIN)).containsPattern("Execution mode: .*llap");
    assertThat(
            hive.withSiteSetting(
                INSTALLED, "false", () -> hive.query(Shop.JOIN, INSTALLED + "=true")))
        .isLeftAloneBecause(Refusal.LLAP);
  }
}
