package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Determinism;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;

/**
 * All that a routing reads must be the same in every attempt of a task. When a task runs again,
 * some reducers keep the first attempt's rows and others fetch the second's. Unless both attempts
 * send each row the same way, rows are lost and doubled.
 */
final class RepeatableRouting implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    Shuffle shuffle = plan.shuffle;
    // On one reducer Hive reads nothing of the key, so more of them already read more than Hive
    // does.
    boolean readsAnUnreadKey =
        shuffle.hasAKey()
            && plan.skew.before().reducers() == 1
            && TezGraph.partitionsOf(shuffle.node().work()) <= 1
            && plan.partitions() > 1;
    for (ShuffleInput input : shuffle.inputs()) {
      boolean repeats = !readsAnUnreadKey || input.repeatsKeys();
      for (PlanNode sink : input.sinks()) {
        repeats &= plan.traitsOf(sink).stream().allMatch(trait -> isRepeatable(trait, input, sink));
      }
      if (!repeats) {
        throw blame(Refusal.ROWS_MAY_DIFFER, input);
      }
    }
  }

  private static boolean isRepeatable(Trait trait, ShuffleInput input, PlanNode sink) {
    Determinism determinism = input.determinism(sink);
    switch (trait) {
      case READS_KEY:
        return input.repeatsKeys();
      case READS_ROW:
        return determinism == Determinism.ROWS;
      case READS_POSITION:
        return determinism == Determinism.SEQUENCE;
      case COUNTS_EQUAL_KEYS:
        return determinism == Determinism.ROWS
            && HiveCompat.valueColumns(sink.sinkDesc()).isEmpty();
      case SUMMARIZES_ROWS:
        return input.repeatsRows();
      default:
        return true;
    }
  }

  static Refused blame(Refusal refusal, ShuffleInput input) {
    return new Refused(
        refusal,
        input.impureCalls().findFirst().orElse("a step before it, on " + input.tableNames()));
  }
}
