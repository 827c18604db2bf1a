package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.OperatorKind;
import io.unskew.plan.PlanNode;
import io.unskew.rewrite.JoinShape;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** What must hold for a copy of a join's tail to run in the tasks that scan its streamed side. */
final class CopiedTailRequirements {
  private final ShufflePlan plan;
  private final TezGraph graph;
  private final BaseWork scan;

  /** Tez allows one edge between two vertices. */
  private final Set<BaseWork> receivers = new HashSet<>();

  private final Set<BaseWork> senders = new HashSet<>();

  private CopiedTailRequirements(ShufflePlan plan, JoinShape sides) {
    this.plan = plan;
    this.graph = sides.graph;
    this.scan = sides.streamedSink().work();
  }

  static void check(ShufflePlan plan, JoinShape sides) throws Refused {
    PlanNode join = plan.shuffle.node();
    List<Operator<?>> tail = plan.shuffle.consumer().retainedTail();
    // An added vertex takes the join's place in its union.
    Refusal.PART_OF_UNION.unless(
        plan.addedShuffle().isPresent() || !sides.graph.isInUnion(join.work()));
    // It also takes over the broadcasts, and could then not read from two vertices as one input.
    Refusal.FEEDS_HASH_JOIN.unless(
        !plan.addedShuffle().isPresent() || Wiring.smallSidesBelow(join.operator()).isEmpty());
    for (Operator<?> operator : tail) {
      checkCopyOf(operator.getConf());
    }
    Refusal.BIG_SIDE_IS_UNION.unless(!sides.streamed.isUnion());
    Refusal.BIG_SIDE_IS_SHUFFLED.unless(sides.streamedSink().work() instanceof MapWork);
    CopiedTailRequirements edges = new CopiedTailRequirements(plan, sides);
    if (plan.has(Trait.BROADCASTS_ROWS, sides.build)) {
      Refusal.SIDES_DEPEND.unless(edges.canBroadcast(sides.buildSink()));
    }
    for (Operator<?> operator : tail) {
      if (operator.getConf() instanceof ReduceSinkDesc) {
        edges.checkReceiverOf((ReduceSinkDesc) operator.getConf());
      } else if (operator.getConf() instanceof MapJoinDesc) {
        edges.checkSmallSidesOf(join.at(operator));
      }
    }
  }

  private boolean canBroadcast(PlanNode sink) {
    return plan.tapsOn(sink).stream().anyMatch(tap -> tap.broadcastsTo.equals(Optional.of(scan)))
        && graph.canConnect(sink.work(), scan)
        && senders.add(sink.work());
  }

  private void checkReceiverOf(ReduceSinkDesc sink) throws Refused {
    Optional<BaseWork> next = graph.reducerAfter(plan.shuffle.node().work(), sink.getOutputName());
    Refusal.FEEDS_HASH_JOIN.unless(next.isPresent() && receivers.add(next.get()));
    Refusal.SCAN_FEEDS_NEXT_JOIN.unless(graph.canConnect(scan, next.get()));
  }

  private void checkSmallSidesOf(PlanNode mapJoin) throws Refused {
    for (int position : ((MapJoinDesc) mapJoin.desc()).getParentToInput().keySet()) {
      List<PlanNode> sinks = plan.shuffle.stage().sinksFeeding(mapJoin, position);
      Refusal.MAP_JOIN_FOLLOWS.unless(sinks.size() == 1 && canBroadcast(sinks.get(0)));
    }
  }

  private static void checkCopyOf(OperatorDesc desc) throws Refused {
    OperatorKind kind = OperatorKind.of(desc);
    Refusal.LIMIT_FOLLOWS.unless(kind != OperatorKind.LIMIT);
    Refusal.RUNTIME_FILTER_FOLLOWS.unless(
        kind != OperatorKind.PRUNING_EVENT && !Expressions.usesARuntimeFilter(desc));
    Refusal.UNKNOWN_SHAPE.unless(!(desc instanceof ForwardDesc), OperatorKind.nameOf(desc));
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
