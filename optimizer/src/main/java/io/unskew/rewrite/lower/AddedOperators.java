package io.unskew.rewrite.lower;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.PassThroughOperator;
import io.unskew.exec.SinkTap;
import io.unskew.exec.blocksort.BlockSorter;
import io.unskew.exec.hashjoin.HashJoin;
import io.unskew.exec.stitch.BucketRenumbering;
import io.unskew.exec.stitch.Stitch;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.rewrite.HashJoinSpec;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.rewrite.vector.JoinTail;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/**
 * The operators that a plan adds, built and rehearsed in the server, and not yet wired into Hive's
 * plan.
 */
final class AddedOperators {
  /** In the order of the plan's taps. */
  final List<SinkTap> taps = new ArrayList<>();

  final Map<Tap, AddedOperator<?>> branches = new HashMap<>();

  /** Each goes right above its operator of Hive's. */
  final Map<Operator<?>, AddedOperator<?>> above = new LinkedHashMap<>();

  final Optional<BlockSorter> sorter;
  final Optional<HashJoin> hashJoin;

  /**
   * The children of each of Hive's operators here go to its value, which is the hash join or lies
   * below it.
   */
  final Map<Operator<?>, Operator<?>> heirs = new LinkedHashMap<>();

  private final List<AddedOperator<?>> all = new ArrayList<>();

  AddedOperators(ShufflePlan plan, QueryContext query) throws HiveException, IOException {
    Shuffle shuffle = plan.shuffle;
    for (Tap tap : plan.taps()) {
      if (tap.branch.isPresent()) {
        branches.put(tap, tap.branch.get().build(plan));
      }
      taps.add(new SinkTap(tap.sink.operator(), tap.stage, branches.get(tap)));
    }
    if (plan.keepsAggregating()) {
      shuffle.sinks().stream()
          .map(PlanNode::source)
          .forEach(
              partial ->
                  above.put(
                      partial,
                      new PassThroughOperator(partial, new PassThroughOperator.Desc(true))));
    }
    plan.manager()
        .filter(own -> own.constraints().partitionLimit.canBeRaised())
        .ifPresent(
            own ->
                shuffle.consumer().tail().stream()
                    .filter(AddedOperators::writesDynamicPartitions)
                    .forEach(sink -> above.put(sink, own.allowanceFor(sink))));
    if (plan.stitch().equals(Optional.of(Stitch.HIVES_FILES))) {
      Wiring.below(((ReduceWork) shuffle.node().mainWork()).getReducer()).stream()
          .filter(
              sink ->
                  sink.getConf() instanceof FileSinkDesc
                      && BucketRenumbering.isNeededFor((FileSinkDesc) sink.getConf()))
          .forEach(sink -> above.put(sink, new BucketRenumbering(sink, plan.origins().get())));
    }
    sorter = plan.sortsInReducers() ? Optional.of(sorter(shuffle, query)) : Optional.empty();
    hashJoin = plan.hashJoin().map(spec -> hashJoin(plan, spec, query));
    if (hashJoin.isPresent()) {
      heirs.putAll(
          JoinTail.insteadOfHives(hashJoin.get(), plan.hashJoin().get().sides, query.conf));
    }
    all.addAll(taps);
    all.addAll(above.values());
    branches.values().forEach(branch -> all.addAll(branch.withThoseAddedBelow()));
    hashJoin.ifPresent(join -> all.addAll(join.withThoseAddedBelow()));
    sorter.ifPresent(all::add);
    plan.finisher().ifPresent(last -> all.add(last.operator));
  }

  AddedOperators rehearsed() throws HiveException, IOException {
    for (AddedOperator<?> operator : all) {
      operator.rehearse();
    }
    return this;
  }

  private static boolean writesDynamicPartitions(Operator<?> operator) {
    return operator.getConf() instanceof FileSinkDesc
        && ((FileSinkDesc) operator.getConf()).getDynPartCtx() != null;
  }

  private static BlockSorter sorter(Shuffle shuffle, QueryContext query) {
    String from = shuffle.stage().graph().get().shuffleInputsOf(shuffle.node().work()).get(0);
    return new BlockSorter(
        shuffle.node().operator(), new BlockSorter.Desc(from, query.limits.maxHashTableBytes));
  }

  private static HashJoin hashJoin(ShufflePlan plan, HashJoinSpec spec, QueryContext query) {
    PlanNode join = plan.shuffle.node();
    HashJoin.Desc desc =
        new HashJoin.Desc(
            TezGraph.inputName(join.work(), spec.sides.streamed.position()),
            TezGraph.inputName(join.work(), spec.sides.build.position()));
    desc.maxBytes = query.limits.maxHashTableBytes;
    desc.inKeyOrder = spec.inKeyOrder;
    desc.multiplies = plan.skew.multiplies();
    desc.explain(
        spec.sides.kind().word()
            + " join of "
            + desc.streamedFrom
            + " with "
            + desc.buildFrom
            + (spec.inKeyOrder ? ", in the key's order" : ""));
    return new HashJoin(join.operator(), desc);
  }
}
