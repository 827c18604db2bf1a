package io.unskew.remedy;

import static io.unskew.remedy.Remedy.Unsuited.require;

import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleJoin;
import io.unskew.remedy.Remedy.Unsuited;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** The parts of a join whose hot rows can skip the shuffle. No other join has one. */
final class BypassShape {
  final JoinShape sides;
  final ShuffleJoin join;
  final TezGraph graph;
  final PlanNode big;
  final PlanNode dimension;
  final boolean broadcasts;

  /** The vertices to which the join's tail shuffles. */
  final List<BaseWork> nextVertices = new ArrayList<>();

  BypassShape(ShuffleJoin join, int bigPosition, boolean broadcasts) throws Unsuited {
    this.sides = new JoinShape(join, bigPosition, broadcasts);
    this.join = join;
    this.graph = sides.graph;
    this.big = sides.bigSink();
    this.dimension = sides.dimensionSink();
    this.broadcasts = broadcasts;
    require(sides.big.sinks().size() == 1, "its big side is a UNION ALL");
    require(big.work() instanceof MapWork, "its big side comes from another shuffle");
    // Scan task N and reducer N would count from one start, and only one of them may suit LLAP.
    require(
        Expressions.isTheSameInEveryTask(join.desc())
            && join.tail().stream()
                .map(Operator::getConf)
                .allMatch(Expressions::isTheSameInEveryTask),
        "a function that follows it may depend on the task in which it runs");
    if (broadcasts) {
      checkBroadcast();
    }
    for (Operator<?> operator : join.tail()) {
      if (operator.getConf() instanceof ReduceSinkDesc) {
        addNextVertex((ReduceSinkDesc) operator.getConf());
      }
    }
  }

  int addedEdges() {
    return nextVertices.size() + (broadcasts ? 1 : 0);
  }

  private void checkBroadcast() throws Unsuited {
    // Otherwise two attempts of a scan task might disagree on whether the hot rows fit.
    require(sides.dimension.repeatsRows(), "its dimension may differ when a task reruns");
    require(
        graph.canConnect(dimension.work(), big.work()),
        "its two sides already depend on each other");
  }

  private void addNextVertex(ReduceSinkDesc sink) throws Unsuited {
    Optional<BaseWork> next = graph.reducerAfter(join.node().work(), sink.getOutputName());
    require(
        next.isPresent() && !nextVertices.contains(next.get()), "its rows go on to a hash join");
    require(
        graph.canConnect(big.work(), next.get()),
        "its big side's scan already feeds the next join");
    nextVertices.add(next.get());
  }
}
