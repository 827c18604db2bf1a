package io.unskew.remedy.bypass.task;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.SinkTap;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * On the sink of a map join's small side: also sends all rows to the tasks that run a copy of that
 * join.
 */
public final class BroadcastCopy extends SinkTap<BroadcastCopy.Desc> {
  private static final long serialVersionUID = 1L;

  private @Nullable BroadcastOutput output;

  BroadcastCopy() {}

  public BroadcastCopy(Operator<?> sink, BroadcastOutput output) {
    super("ALSO", sink, new Desc());
    this.output = output;
    conf.explain("also to " + output.getReduceOutputName());
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> broadcast) {
    BroadcastOutput second = requireNonNull(output);
    return (key, value) -> {
      second.send(key, value);
      broadcast.collect(key, value);
    };
  }

  /** Its line in EXPLAIN. */
  @Explain(
      displayName = "Broadcast Copy",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;
  }
}
