package io.unskew.plan;

import io.unskew.hive.TezGraph;
import io.unskew.verdict.Refused;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** A Tez DAG or a MapReduce job, seen as far as the two are alike. */
public interface Stage {
  /** The stage that {@code task} runs, if it is of a known engine. */
  static Optional<Stage> of(Task<?> task) {
    Object work = task.getWork();
    if (work instanceof TezWork) {
      return Optional.of(new TezStage(task, (TezWork) work));
    }
    return work instanceof MapredWork
        ? Optional.of(new MapReduceStage(task, (MapredWork) work))
        : Optional.empty();
  }

  Task<?> task();

  /** Tez's vertices, or the phases of a MapReduce job. */
  List<BaseWork> vertices();

  /** Empty on MapReduce. */
  Optional<TezGraph> graph();

  /** The first operator of each shuffle's consumer, upstream first. */
  List<PlanNode> consumers();

  String nameOf(PlanNode node);

  /**
   * The sinks that feed one input of a reducer's root or of a map join: several for a UNION ALL,
   * none where the input does not come from a sink of this stage.
   */
  List<PlanNode> sinksFeeding(PlanNode consumer, int position);

  /**
   * The first operator of the reducer to which a sink sends its rows; empty for any other operator.
   */
  Optional<PlanNode> reducerFedBy(Operator<?> sink);

  /** Whether all rows of a reducer come in one sorted shuffle, apart from broadcasts. */
  boolean readsOneSortedShuffle(PlanNode consumer);

  /** Throws what this engine's own plan says against changing where a join's rows go. */
  void check(Shuffle join) throws Refused;

  /** Measures a job's input, for an engine that counts its reducers only at launch. */
  interface InputSize {
    long bytesIn(Set<Path> folders) throws HiveException, IOException;
  }

  Reducers reducers(PlanNode consumer, HiveConf conf, InputSize size)
      throws HiveException, IOException;

  /**
   * Fixes a vertex's reducer count, so that the engine neither chooses one nor merges partitions.
   */
  void pin(PlanNode consumer, int reducers, HiveConf conf);
}
