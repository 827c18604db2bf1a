package io.unskew.plan;

import static java.util.Collections.singletonList;

import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** A Tez DAG as it would be with one more shuffle, whose sink and reducer are not wired into it. */
final class PreviewStage extends TezStage {
  private final PlanNode sink;
  private final Operator<?> root;

  PreviewStage(Stage stage, PlanNode sink, Operator<?> root) {
    super(stage.task(), (TezWork) stage.task().getWork());
    this.sink = sink;
    this.root = root;
  }

  private boolean isAdded(PlanNode node) {
    return node.operator().equals(root);
  }

  @Override
  public String nameOf(PlanNode node) {
    return isAdded(node) ? sink.sinkDesc().getOutputName() : super.nameOf(node);
  }

  @Override
  public List<PlanNode> sinksFeeding(PlanNode consumer, int position) {
    return isAdded(consumer) ? singletonList(sink) : super.sinksFeeding(consumer, position);
  }

  @Override
  public boolean readsOneSortedShuffle(PlanNode consumer) {
    return isAdded(consumer) || super.readsOneSortedShuffle(consumer);
  }

  @Override
  public Reducers reducers(PlanNode consumer, HiveConf conf, InputSize size) {
    int count = sink.sinkDesc().getNumReducers();
    return isAdded(consumer)
        ? new Reducers(count, count, Reducers.isFixedIn(conf))
        : super.reducers(consumer, conf, size);
  }
}
