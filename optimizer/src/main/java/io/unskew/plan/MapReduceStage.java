package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.JoinOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/** One MapReduce job. */
final class MapReduceStage implements Stage {
  private final String id;
  private final MapredWork job;

  MapReduceStage(String id, MapredWork job) {
    this.id = id;
    this.job = job;
  }

  @Override
  public List<PlanNode> joinOperators() {
    ReduceWork reduce = job.getReduceWork();
    return reduce != null && reduce.getReducer() instanceof JoinOperator
        ? singletonList(new PlanNode(reduce, reduce.getReducer()))
        : emptyList();
  }

  @Override
  public String nameOf(PlanNode join) {
    return id;
  }

  @Override
  public List<PlanNode> sinksFeeding(PlanNode consumer, int position) {
    if (!(consumer.operator() instanceof JoinOperator)) {
      return emptyList();
    }
    return sinks().filter(sink -> sink.sinkDesc().getTag() == position).collect(toList());
  }

  @Override
  public Optional<Operator<?>> reducerFedBy(Operator<?> sink) {
    return sink.getConf() instanceof ReduceSinkDesc
        ? Optional.of(job.getReduceWork().getReducer())
        : Optional.empty();
  }

  private Stream<PlanNode> sinks() {
    return job.getMapWork().getAllOperators().stream()
        .filter(operator -> operator.getConf() instanceof ReduceSinkDesc)
        .map(operator -> new PlanNode(job.getMapWork(), operator));
  }

  @Override
  public Optional<Refusal> objection(ShuffleJoin join) {
    ReduceWork reduce = job.getReduceWork();
    if (join.desc().getHandleSkewJoin()) {
      return Optional.of(Refusal.HIVE_SKEW_JOIN);
    }
    if (join.desc().isFixedAsSorted()) {
      return Optional.of(Refusal.ORDERING_FOLLOWS);
    }
    if (!job.getMapWork().getBucketedColsByDirectory().isEmpty()
        || !job.getMapWork().getSortedColsByDirectory().isEmpty()) {
      return Optional.of(Refusal.BUCKETS_INFERRED);
    }
    boolean known = reduce.getNeedsTagging() && sinks().count() == join.sinks().size();
    return known ? Optional.empty() : Optional.of(Refusal.UNKNOWN_SHAPE);
  }

  /** Makes the choice that Hive would make when it launches the job. */
  @Override
  public Reducers reducers(PlanNode join, HiveConf conf, InputSize size)
      throws HiveException, IOException {
    int count = job.getReduceWork().getNumReduceTasks();
    boolean fixed = count > 0 || Reducers.isFixedIn(conf);
    if (count <= 0) {
      count = fixed ? conf.getInt("mapreduce.job.reduces", 1) : estimateReducers(conf, size);
    }
    return new Reducers(count, count, fixed);
  }

  private int estimateReducers(HiveConf conf, InputSize size) throws HiveException, IOException {
    long bytes = size.bytesIn(HiveCompat.aliasesByPath(job.getMapWork()).keySet());
    return Utilities.estimateReducers(
        bytes, HiveSettings.bytesPerReducer(conf), HiveSettings.maxReducers(conf), false);
  }

  @Override
  public Runnable pin(PlanNode join, int reducers, HiveConf conf) {
    return () -> job.getReduceWork().setNumReduceTasks(reducers);
  }
}
