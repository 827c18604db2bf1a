package io.unskew.exec;

import io.unskew.hive.HiveSettings;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.mapred.JobConf;

/**
 * Hands rows and batches on unread. As any added operator does, it saves the counters of those
 * below it. It can also keep a partial aggregation below it from giving up, which Hive 3 decides by
 * a setting and not by the plan.
 */
public final class PassThroughOperator extends PassingOperator<PassThroughOperator.Desc> {
  private static final long serialVersionUID = 1L;

  PassThroughOperator() {}

  public PassThroughOperator(Operator<?> next, Desc desc) {
    super("RELAY", next, desc);
  }

  @Override
  protected void initializeChildren(Configuration task) throws HiveException {
    super.initializeChildren(
        conf.keepsAggregating ? HiveSettings.neverGivingUp(new JobConf(task)) : task);
  }

  /** What it is for. */
  @Explain(
      displayName = "Relay",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final boolean keepsAggregating;

    public Desc(boolean keepsAggregating) {
      this.keepsAggregating = keepsAggregating;
      explain(keepsAggregating ? "to an aggregation that never gives up" : "unchanged");
    }
  }
}
