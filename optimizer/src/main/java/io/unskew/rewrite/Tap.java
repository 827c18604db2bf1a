package io.unskew.rewrite;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.SinkStage;
import io.unskew.plan.PlanNode;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/** A stage on one sink. */
public final class Tap {
  /**
   * Makes an operator that stands beside the sink, so that Hive starts and closes it. Its rows come
   * from the stage.
   */
  public interface Branch {
    /** It is asked only of the plan that was chosen, and leaves Hive's plan as it is. */
    AddedOperator<?> build(ShufflePlan plan) throws HiveException, IOException;
  }

  public final PlanNode sink;
  public final SinkStage stage;
  public final Optional<Branch> branch;

  /** The vertex to which the branch is a new broadcast edge. */
  public final Optional<BaseWork> broadcastsTo;

  private Tap(
      PlanNode sink, SinkStage stage, Optional<Branch> branch, Optional<BaseWork> broadcastsTo) {
    this.sink = sink;
    this.stage = stage;
    this.branch = branch;
    this.broadcastsTo = broadcastsTo;
  }

  public Tap(PlanNode sink, SinkStage stage) {
    this(sink, stage, Optional.empty(), Optional.empty());
  }

  public static List<Tap> onEach(List<PlanNode> sinks, Function<PlanNode, SinkStage> stage) {
    return sinks.stream().map(sink -> new Tap(sink, stage.apply(sink))).collect(toList());
  }

  public Tap feeding(Branch operator) {
    return new Tap(sink, stage, Optional.of(operator), broadcastsTo);
  }

  public Tap broadcastingTo(BaseWork vertex) {
    return new Tap(sink, stage, branch, Optional.of(vertex));
  }
}
