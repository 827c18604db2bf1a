package io.unskew.plan;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** A Tez DAG or a MapReduce job, seen as far as the two are alike. */
public interface Stage {
  /** The stage that {@code task} runs, if it is of a known engine and has a shuffle join. */
  static Optional<Stage> withJoins(Task<?> task) {
    Object work = task.getWork();
    Optional<Stage> stage = Optional.empty();
    if (work instanceof TezWork) {
      stage = Optional.of(new TezStage((TezWork) work));
    } else if (work instanceof MapredWork) {
      stage = Optional.of(new MapReduceStage(task.getId(), (MapredWork) work));
    }
    return stage.filter(found -> !found.joinOperators().isEmpty());
  }

  /** The joins that stand at the receiving end of a shuffle, upstream first. */
  List<PlanNode> joinOperators();

  String nameOf(PlanNode join);

  /**
   * The sinks that feed one input of a reducer's root or of a map join: several for a UNION ALL,
   * none where the input does not come from a sink of this stage.
   */
  List<PlanNode> sinksFeeding(PlanNode consumer, int position);

  /**
   * The first operator of the reducer to which a sink sends its rows; empty for any other operator.
   */
  Optional<Operator<?>> reducerFedBy(Operator<?> sink);

  /** What this engine's own plan says against changing where a join's rows go. */
  Optional<Refusal> objection(ShuffleJoin join);

  /** Measures a job's input, for an engine that counts its reducers only at launch. */
  interface InputSize {
    long bytesIn(Set<Path> folders) throws HiveException, IOException;
  }

  Reducers reducers(PlanNode join, HiveConf conf, InputSize size) throws HiveException, IOException;

  /**
   * Prepares a step that fixes the join's reducer count. The salt is a reducer's number, so two
   * copies of a row would meet if the engine merged partitions.
   */
  Runnable pin(PlanNode join, int reducers, HiveConf conf);
}
