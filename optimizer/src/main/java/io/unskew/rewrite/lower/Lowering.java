package io.unskew.rewrite.lower;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.exec.AddedOperator;
import io.unskew.exec.SinkTap;
import io.unskew.exec.Trait;
import io.unskew.exec.blocksort.BlockSorter;
import io.unskew.exec.hashjoin.HashJoin;
import io.unskew.exec.hashjoin.RawSerDe;
import io.unskew.exec.stitch.Stitch;
import io.unskew.exec.stitch.StitchTask;
import io.unskew.exec.stitch.StitchedSink;
import io.unskew.hive.Aggregates;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.RowCounts;
import io.unskew.hive.TezGraph;
import io.unskew.hive.VertexManagers;
import io.unskew.hive.Wiring;
import io.unskew.plan.Shuffle;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.Finisher;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.rewrite.Tap;
import io.unskew.rewrite.VertexManager;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.HashTableDummyOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.tez.dag.api.VertexManagerPluginDescriptor;

/** Carries a verified plan out on Hive's operators, vertices and edges. */
public final class Lowering {
  private final ShufflePlan plan;
  private final QueryContext query;
  private final Shuffle shuffle;
  private final BaseWork vertex;
  private Optional<Shuffle> windowShuffle = Optional.empty();

  /** The edits of Hive's tasks, which a transaction could not take back. None of them can fail. */
  private final List<Runnable> afterwards = new ArrayList<>();

  public Lowering(ShufflePlan plan, QueryContext query) {
    this.plan = plan;
    this.query = query;
    this.shuffle = plan.shuffle;
    this.vertex = shuffle.node().work();
  }

  /** The shuffle that a window would get, which is as skewed as its join's was. */
  public static Optional<Shuffle> preview(Shuffle join, AddedShuffle added) {
    return added.window.map(window -> new WindowVertex(join, window, added.reducers).preview());
  }

  /**
   * Meets the faults that {@link #apply} would, as far as that takes no edit, and returns what that
   * would.
   */
  public Optional<Shuffle> rehearse() throws HiveException, IOException {
    if (plan.addedShuffle().isPresent()) {
      return preview(shuffle, plan.addedShuffle().get());
    }
    new AddedOperators(plan, query).rehearsed();
    return Optional.empty();
  }

  /**
   * Returns a window's new shuffle, which needs a remedy too. If it throws, Hive's plan is as it
   * was.
   *
   * @param last must succeed too for the change to stay
   */
  public Optional<Shuffle> apply(PlanTransaction.Edits last) throws HiveException, IOException {
    PlanTransaction.run(
        shuffle.stage(),
        () -> {
          if (plan.stitch().isPresent()) {
            prepareToStitch(plan.stitch().get());
          }
          // Unskew's joins copy or adopt the tail, so that must be final before they are built.
          addShuffle();
          wire(new AddedOperators(plan, query).rehearsed());
          last.apply();
        });
    afterwards.forEach(Runnable::run);
    return windowShuffle;
  }

  private TezGraph graph() {
    return shuffle.stage().graph().get();
  }

  private void prepareToStitch(Stitch stitch) throws HiveException, IOException {
    List<StitchedSink> sinks =
        new Stitching(shuffle, query)
            .sinks().stream()
                .map(sink -> new StitchedSink(sink, stitch, plan.origins(), query.conf))
                .collect(toList());
    Runnable addTheStage = StitchTask.prepare(shuffle.stage().task(), sinks, query.conf);
    // Behind a further stage, EXPLAIN would lose the way from the job to its result.
    if (query.runs) {
      afterwards.add(addTheStage);
    }
  }

  private void addShuffle() throws HiveException, IOException {
    if (!plan.addedShuffle().isPresent()) {
      return;
    }
    AddedShuffle added = plan.addedShuffle().get();
    if (added.window.isPresent()) {
      windowShuffle =
          Optional.of(new WindowVertex(shuffle, added.window.get(), added.reducers).add());
    } else {
      new MergingVertex(shuffle, added, query.conf).add();
    }
  }

  private void wire(AddedOperators added) throws IOException {
    plan.pinnedReducers()
        .ifPresent(reducers -> shuffle.stage().pin(shuffle.node(), reducers, query.conf));
    plan.partitionLimit().ifPresent(this::raisePartitionLimit);
    if (plan.keepsAggregating()) {
      shuffle
          .sinks()
          .forEach(
              sink ->
                  HiveCompat.setLeastReduction(
                      (GroupByDesc) sink.source().getConf(), HiveSettings.NEVER_GIVE_UP));
    }
    for (int i = 0; i < plan.taps().size(); i++) {
      Tap tap = plan.taps().get(i);
      Optional.ofNullable(added.branches.get(tap)).ifPresent(branch -> branchOff(tap, branch));
      tap(tap, added.taps.get(i));
    }
    added.above.forEach(Wiring::insertAbove);
    plan.finisher().ifPresent(this::finishWith);
    if (plan.manager().isPresent()) {
      manage(plan.manager().get());
    }
    added.sorter.ifPresent(this::beginWith);
    added.hashJoin.ifPresent(join -> replaceJoin(join, added.heirs));
  }

  private void raisePartitionLimit(int limit) {
    for (DynamicPartitionCtx partitions : shuffle.writes().dynamicPartitions()) {
      partitions.setMaxPartitionsPerNode(Math.max(limit, partitions.getMaxPartitionsPerNode()));
    }
  }

  private void branchOff(Tap tap, AddedOperator<?> branch) {
    Wiring.connect(tap.sink.source(), branch);
    BaseWork source = tap.sink.mainWork();
    List<HashTableDummyOperator> smallSides = Wiring.smallSidesBelow(branch);
    if (!smallSides.isEmpty()) {
      smallSides.addAll(source.getDummyOps() == null ? emptyList() : source.getDummyOps());
      source.setDummyOps(smallSides);
    }
    tap.broadcastsTo.ifPresent(to -> graph().broadcast(tap.sink.work(), to));
    // The receivers of a copied tail read from both vertices, as one input.
    for (Operator<?> copy : Wiring.below(branch)) {
      if (copy.getConf() instanceof ReduceSinkDesc) {
        graph()
            .uniteInputs(
                vertex,
                tap.sink.work(),
                graph()
                    .reducerAfter(vertex, ((ReduceSinkDesc) copy.getConf()).getOutputName())
                    .get());
      }
    }
  }

  /** The topmost tap is the first to wrap the shuffle's collector, and so gets each row last. */
  private static void tap(Tap tap, SinkTap operator) {
    Operator<?> top = tap.sink.operator();
    while (Wiring.parentOf(top) instanceof SinkTap) {
      top = Wiring.parentOf(top);
    }
    Wiring.insertAbove(top, operator);
    if (tap.stage.traits().contains(Trait.DIVERTS_ROWS)) {
      RowCounts.countInPlaceOf(tap.sink.operator(), operator);
    }
  }

  private void finishWith(Finisher finisher) {
    finisher.joinColumns.ifPresent(
        columns -> {
          MapJoinDesc join = (MapJoinDesc) shuffle.node().desc();
          Map<Byte, List<Integer>> all = new HashMap<>();
          columns.expressions.forEach(
              (side, ofSide) ->
                  all.put(side, IntStream.range(0, ofSide.size()).boxed().collect(toList())));
          join.setExprs(columns.expressions);
          join.setRetainList(all);
          join.setOutputColumnNames(columns.names);
          reducer().setTagToValueDesc(columns.values);
        });
    Wiring.insertBelow(finisher.parent, finisher.operator);
  }

  private void manage(VertexManager manager) throws IOException {
    if (shuffle.sinks().size() != graph().verticesThatShuffleTo(vertex)) {
      throw new IllegalStateException("An edge of " + vertex.getName() + " has no sink, or two");
    }
    graph().takeOver(vertex, plan.partitions());
    VertexManagers managers = VertexManagers.of(shuffle.stage().task());
    VertexManagerPluginDescriptor descriptor = manager.descriptor();
    afterwards.add(() -> managers.give(vertex, descriptor));
  }

  private ReduceWork reducer() {
    return (ReduceWork) shuffle.node().mainWork();
  }

  private void beginWith(BlockSorter sorter) {
    Wiring.connect(sorter, reducer().getReducer());
    reducer().setReducer(sorter);
  }

  private void replaceJoin(HashJoin join, Map<Operator<?>, Operator<?>> heirs) {
    ReduceWork work = reducer();
    heirs.forEach(Wiring::handOverChildren);
    Aggregates.neverGiveUpBelow(join);
    work.setDummyOps(Wiring.smallSidesBelow(join));
    TableDesc raw = RawSerDe.insteadOf(work.getKeyDesc());
    work.setReducer(join);
    work.setKeyDesc(raw);
    // Hive waits for every tagged input, but reads only those that have a value descriptor.
    work.setTag(0);
    work.getTagToInput().put(0, join.getConf().streamedFrom);
    work.getTagToInput().put(1, join.getConf().buildFrom);
    work.setTagToValueDesc(new ArrayList<>(singletonList(raw)));
  }
}
