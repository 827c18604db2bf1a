package io.unskew.remedy.bypass;

import io.unskew.rewrite.JoinShape;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.OperatorKind;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** The parts of a join whose hot rows can skip the shuffle. No other join has one. */
final class BypassShape {
  final JoinShape sides;
  final Shuffle join;
  final TezGraph graph;
  final PlanNode big;
  final PlanNode dimension;
  final boolean broadcasts;

  /** The vertices to which the join's tail shuffles. */
  final List<BaseWork> nextVertices = new ArrayList<>();

  /**
   * The sinks that feed the map joins in the tail. The scan's copies of those need their rows too.
   */
  final List<PlanNode> smallSides = new ArrayList<>();

  /** What the hash tables of those map joins take, by Hive's estimate. */
  long bytesOfSmallSides;

  BypassShape(Shuffle join, int bigPosition, boolean broadcasts) throws Refused {
    this.sides = new JoinShape(join, bigPosition, broadcasts);
    this.join = join;
    this.graph = sides.graph;
    this.big = sides.bigSink();
    this.dimension = sides.dimensionSink();
    this.broadcasts = broadcasts;
    Refusal.PART_OF_UNION.unless(!graph.isInUnion(join.node().work()));
    for (Operator<?> operator : join.consumer().tail()) {
      checkCopyOf(operator.getConf());
    }
    Refusal.BIG_SIDE_IS_UNION.unless(sides.big.sinks().size() == 1);
    Refusal.BIG_SIDE_IS_SHUFFLED.unless(big.work() instanceof MapWork);
    // Scan task N and reducer N would count from one start, and only one of them may suit LLAP.
    Refusal.TASK_DEPENDENT_FUNCTION.unless(
        Expressions.isTheSameInEveryTask(Join.of(join).desc())
            && join.consumer().tail().stream()
                .map(Operator::getConf)
                .allMatch(Expressions::isTheSameInEveryTask));
    if (broadcasts) {
      checkBroadcast();
    }
    for (Operator<?> operator : join.consumer().tail()) {
      if (operator.getConf() instanceof ReduceSinkDesc) {
        addNextVertex((ReduceSinkDesc) operator.getConf());
      } else if (operator.getConf() instanceof MapJoinDesc) {
        addSmallSides(join.node().at(operator));
      }
    }
  }

  int addedEdges() {
    return nextVertices.size() + smallSides.size() + (broadcasts ? 1 : 0);
  }

  private void checkBroadcast() throws Refused {
    // Otherwise two attempts of a scan task might disagree on whether the hot rows fit.
    Refusal.DIMENSION_MAY_DIFFER.unless(sides.dimension.repeatsRows());
    Refusal.SIDES_DEPEND.unless(graph.canConnect(dimension.work(), big.work()));
  }

  private void addNextVertex(ReduceSinkDesc sink) throws Refused {
    Optional<BaseWork> next = graph.reducerAfter(join.node().work(), sink.getOutputName());
    Refusal.FEEDS_HASH_JOIN.unless(next.isPresent() && !nextVertices.contains(next.get()));
    Refusal.SCAN_FEEDS_NEXT_JOIN.unless(graph.canConnect(big.work(), next.get()));
    nextVertices.add(next.get());
  }

  private void addSmallSides(PlanNode mapJoin) throws Refused {
    MapJoinDesc desc = (MapJoinDesc) mapJoin.desc();
    bytesOfSmallSides += desc.getInMemoryDataSize();
    for (int position : desc.getParentToInput().keySet()) {
      List<PlanNode> sinks = join.stage().sinksFeeding(mapJoin, position);
      Refusal.MAP_JOIN_FOLLOWS.unless(
          sinks.size() == 1
              && graph.canConnect(sinks.get(0).work(), big.work())
              && !broadcastsAlready(sinks.get(0).work()));
      smallSides.add(sinks.get(0));
    }
  }

  /** Tez allows one edge between two vertices. */
  private boolean broadcastsAlready(BaseWork vertex) {
    return (broadcasts && vertex.equals(dimension.work()))
        || smallSides.stream().anyMatch(small -> small.work().equals(vertex));
  }

  private static void checkCopyOf(OperatorDesc desc) throws Refused {
    OperatorKind kind = OperatorKind.of(desc);
    Refusal.LIMIT_FOLLOWS.unless(kind != OperatorKind.LIMIT);
    Refusal.RUNTIME_FILTER_FOLLOWS.unless(
        kind != OperatorKind.PRUNING_EVENT && !Expressions.usesARuntimeFilter(desc));
    Refusal.UNKNOWN_SHAPE.unless(!(desc instanceof ForwardDesc));
    if (kind == OperatorKind.FILE_SINK) {
      checkFiles((FileSinkDesc) desc);
    }
  }

  private static void checkFiles(FileSinkDesc sink) throws Refused {
    Refusal.TRANSACTIONAL_WRITE.unless(
        !AcidUtils.isTablePropertyTransactional(sink.getTableInfo().getProperties())
            && !sink.isMmTable()
            && sink.getWriteType() == AcidUtils.Operation.NOT_ACID);
    Refusal.HANDLER_WRITE.unless(!sink.getTableInfo().isNonNative());
    Refusal.PART_OF_UNION.unless(!sink.isLinkedFileSink());
    // Every scan task would open a file in every partition, past Hive's limits on both.
    Refusal.DYNAMIC_PARTITIONS.unless(sink.getDynPartCtx() == null);
  }
}
