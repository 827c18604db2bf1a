package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.exec.SinkTap;
import io.unskew.exec.blocksort.RowPacker;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Stage;
import io.unskew.rewrite.lower.PlanTransaction;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ExplainTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A change that turns out wrong after most of its edits leaves no trace. */
class RollbackIT {
  private static final String TOTALS =
      "SELECT category, count(*) FROM (" + Shop.JOIN + ") j GROUP BY category";
  private static final List<String> FAULTS = new CopyOnWriteArrayList<>();

  /**
   * Pins the join, packs its rows and unites two vertices, and then makes a scan wait for its own
   * reducer.
   */
  public static final class Botcher extends AbstractSemanticAnalyzerHook {
    @Override
    public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> roots) {
      Task<?> root =
          roots.get(0) instanceof ExplainTask explain
              ? HiveCompat.rootTasks(explain.getWork()).get(0)
              : roots.get(0);
      Stage stage = Stage.of(root).orElseThrow();
      TezGraph graph = stage.graph().orElseThrow();
      Shuffle join = Shuffle.worthALook(stage, Long.MAX_VALUE).get(0);
      PlanNode sink = join.sinks().get(0);
      try {
        PlanTransaction.run(
            stage,
            () -> {
              stage.pin(join.node(), 3, (HiveConf) context.getConf());
              Wiring.insertAbove(
                  sink.operator(), new SinkTap(sink.operator(), new RowPacker(3, false), null));
              graph.uniteInputs(join.node().work(), sink.work(), stage.consumers().get(1).work());
              graph.broadcast(join.node().work(), sink.work());
            });
      } catch (HiveException | IOException | IllegalStateException fault) {
        FAULTS.add(fault.getMessage());
      }
    }
  }

  @Test
  void restoresThePlanThatHiveMade() {
    TestHive hive = Shop.open();
    String botched = "hive.semantic.analyzer.hook=" + Botcher.class.getName();

    assertThat(planUnder(botched, hive)).isEqualTo(planUnder("unskew.mode=off", hive));
    assertThat(new Comparison(hive.run(TOTALS, "unskew.mode=off"), hive.run(TOTALS, botched)))
        .isUntouched();
    assertThat(FAULTS).hasSize(2).allMatch(fault -> fault.contains("waits for itself"));
  }

  private static String planUnder(String setting, TestHive hive) {
    return hive.explain(TOTALS, setting).replaceAll("Dag(Id|Name): .*", "");
  }

  /** Its join's reducer also groups, and feeds the merged work of a sort-merge join. */
  @ParameterizedTest
  @CsvSource({"advise, 1000, would be cured", "on, 0, too many copies"})
  void leavesNoTraceOfARegroupingThatIsNotUsed(String mode, String maxCopies, String verdict) {
    TestHive hive =
        Clicks.open()
            .once(
                "tiers",
                "CREATE TABLE tiers STORED AS ORC AS SELECT member, member % 7 tier FROM members");
    String sql =
        "SELECT * FROM (SELECT tier, count(*) n FROM tiers GROUP BY tier) b LEFT JOIN (SELECT m, count(*) n FROM (SELECT c.member, max(t.tier) m FROM clicks c JOIN (SELECT member, same(tier) tier FROM tiers) t ON c.member = t.member GROUP BY c.member) x GROUP BY m) a ON b.tier = a.m";
    String[] settings =
        TestHive.with(
            Clicks.MERGED_SHUFFLES,
            "hive.cbo.enable=false",
            "mapreduce.job.reduces=5",
            "hive.auto.convert.sortmerge.join.bigtable.selection.policy=org.apache.hadoop.hive.ql.optimizer.LeftmostBigTableSelectorForAutoSMJ",
            "unskew.mode=" + mode);

    assertThat(hive.explain(sql, settings)).contains("Dummy Store");
    assertThat(
            hive.withSiteSetting(
                "unskew.admin.max.copies", maxCopies, () -> hive.query(sql, settings)))
        .says(verdict)
        .isUntouched();
  }
}
