package io.unskew.remedy.bypass.task;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.ExplainedDesc;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;

/**
 * The end of a broadcast edge. It poses as a sink so that Hive gives it that edge's collector. Its
 * rows come from a tap, already serialized, and not from its parent.
 */
public final class BroadcastOutput extends AddedOperator<BroadcastOutput.Desc> {
  private static final long serialVersionUID = 1L;

  BroadcastOutput() {}

  public BroadcastOutput(Operator<?> sink, String toVertex) {
    super("BROADCAST", sink, new Desc(toVertex));
    conf.explain("to " + toVertex);
  }

  @SuppressWarnings("unchecked") // Hive's field is raw.
  void send(HiveKey key, BytesWritable value) throws IOException {
    out.collect(key, value);
  }

  @Override
  public void process(Object row, int tag) {}

  @Override
  public String getName() {
    return ReduceSinkOperator.getOperatorName();
  }

  @Override
  public boolean getIsReduceSink() {
    return true;
  }

  @Override
  public String getReduceOutputName() {
    return conf.toVertex;
  }

  /** Where the edge leads. */
  @Explain(
      displayName = "Broadcast Output",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final String toVertex;

    Desc(String toVertex) {
      this.toVertex = toVertex;
    }
  }
}
