package io.unskew.remedy.bypass.task;

import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * On the sink of a map join's small side: also sends all rows to the tasks that run a copy of that
 * join.
 */
@Explain(
    displayName = "Broadcast Copy",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class BroadcastCopy extends SinkStage {
  private static final long serialVersionUID = 1L;

  public BroadcastCopy(String toVertex) {
    explain("also to " + toVertex);
  }

  @Override
  protected String kind() {
    return "ALSO";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(Trait.BROADCASTS_ROWS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    BroadcastOutput second = (BroadcastOutput) task.branch();
    return (key, value) -> {
      second.send(key, value);
      next.collect(key, value);
    };
  }
}
