package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.Utilities;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapredWork;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/** One MapReduce job. */
final class MapReduceStage implements Stage {
  private final Task<?> task;
  private final MapredWork job;

  MapReduceStage(Task<?> task, MapredWork job) {
    this.task = task;
    this.job = job;
  }

  @Override
  public Task<?> task() {
    return task;
  }

  @Override
  public List<BaseWork> vertices() {
    return Stream.<BaseWork>of(job.getMapWork(), job.getReduceWork())
        .filter(Objects::nonNull)
        .collect(toList());
  }

  @Override
  public Optional<TezGraph> graph() {
    return Optional.empty();
  }

  @Override
  public List<PlanNode> consumers() {
    ReduceWork reduce = job.getReduceWork();
    return reduce == null ? emptyList() : singletonList(new PlanNode(reduce, reduce.getReducer()));
  }

  @Override
  public String nameOf(PlanNode node) {
    return task.getId();
  }

  @Override
  public List<PlanNode> sinksFeeding(PlanNode consumer, int position) {
    if (job.getReduceWork() == null
        || !consumer.operator().equals(job.getReduceWork().getReducer())) {
      return emptyList();
    }
    return sinks()
        .filter(sink -> !consumer.isJoin() || sink.sinkDesc().getTag() == position)
        .collect(toList());
  }

  @Override
  public Optional<PlanNode> reducerFedBy(Operator<?> sink) {
    return sink.getConf() instanceof ReduceSinkDesc
        ? consumers().stream().findFirst()
        : Optional.empty();
  }

  private Stream<PlanNode> sinks() {
    return job.getMapWork().getAllOperators().stream()
        .filter(operator -> operator.getConf() instanceof ReduceSinkDesc)
        .map(operator -> new PlanNode(job.getMapWork(), operator));
  }

  @Override
  public void check(Shuffle join) throws Refused {
    JoinDesc desc = Join.of(join).desc();
    Refusal.HIVE_SKEW_JOIN.unless(!desc.getHandleSkewJoin());
    Refusal.ORDERING_FOLLOWS.unless(!desc.isFixedAsSorted());
    Refusal.BUCKETS_INFERRED.unless(
        job.getMapWork().getBucketedColsByDirectory().isEmpty()
            && job.getMapWork().getSortedColsByDirectory().isEmpty());
    Refusal.UNKNOWN_SHAPE.unless(
        job.getReduceWork().getNeedsTagging() && sinks().count() == join.sinks().size(),
        "another step in the same job");
  }

  /** Makes the choice that Hive would make when it launches the job. */
  @Override
  public Reducers reducers(PlanNode consumer, HiveConf conf, InputSize size)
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
  public void pin(PlanNode consumer, int reducers, HiveConf conf) {
    job.getReduceWork().setNumReduceTasks(reducers);
  }

  @Override
  public boolean readsOneSortedShuffle(PlanNode consumer) {
    return !consumer.isJoin();
  }
}
