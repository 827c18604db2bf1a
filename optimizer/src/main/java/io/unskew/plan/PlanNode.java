package io.unskew.plan;

import io.unskew.exec.PassThroughOperator;
import io.unskew.exec.vectortail.ToRows;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.LateralViewJoinOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.HashTableDummyDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.Statistics;

/** An operator, and the vertex or MapReduce phase in which it runs. */
public final class PlanNode {
  private final BaseWork work;
  private final Operator<?> operator;

  PlanNode(BaseWork work, Operator<?> operator) {
    this.work = work;
    this.operator = operator;
  }

  /** Another operator of the same vertex. */
  public PlanNode at(Operator<?> other) {
    return new PlanNode(work, other);
  }

  public BaseWork work() {
    return work;
  }

  public Operator<?> operator() {
    return operator;
  }

  /** The descriptor, which vectorized operators share with their row-mode originals. */
  public OperatorDesc desc() {
    return operator.getConf();
  }

  public boolean isJoin() {
    return desc() instanceof JoinDesc;
  }

  public ReduceSinkDesc sinkDesc() {
    return (ReduceSinkDesc) desc();
  }

  /** Hive's estimate of the rows that the operator emits. It may be far off. */
  public double estimatedRows() {
    Statistics statistics = operator.getStatistics();
    return statistics == null ? 0 : (double) Math.max(0, statistics.getNumRows());
  }

  public BaseWork mainWork() {
    return TezGraph.mainWork(work);
  }

  /** The operator of Hive's whose rows a sink gets. */
  public Operator<?> source() {
    Operator<?> source = Wiring.parentOf(operator);
    return source.getIsReduceSink()
            || source instanceof PassThroughOperator
            || source instanceof ToRows
        ? new PlanNode(work, source).source()
        : source;
  }

  /** As {@link #parent}, but a lateral view is left by way of its function. */
  Optional<PlanNode> maker() {
    return desc() instanceof LateralViewJoinDesc
        ? Optional.of(
            new PlanNode(work, operator.getParentOperators().get(LateralViewJoinOperator.UDTF_TAG)))
        : parent();
  }

  /** The parent that streams rows to this operator within its vertex; none for a root. */
  public Optional<PlanNode> parent() {
    List<Operator<? extends OperatorDesc>> parents = operator.getParentOperators();
    if (parents == null || mainWork().getAllRootOperators().contains(operator)) {
      return Optional.empty();
    }
    return parents.stream()
        .filter(parent -> parent != null && !(parent.getConf() instanceof HashTableDummyDesc))
        .findFirst()
        .map(parent -> new PlanNode(work, parent));
  }
}
