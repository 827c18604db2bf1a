package io.unskew.rewrite;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.Skew;
import io.unskew.exec.TaskOrigins;
import io.unskew.exec.Trait;
import io.unskew.exec.stitch.Stitch;
import io.unskew.hive.TezGraph;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Rewrite;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What is to happen to one shuffle. It is immutable, and making one touches nothing of Hive's plan.
 *
 * <pre>
 *   partial aggregation - sink - taps - task count - hash join or sort - finisher - added shuffle - stitch
 * </pre>
 */
public final class ShufflePlan {
  /** Against a row that travels in a block to a hash join. */
  private static final double COST_OF_A_SORTED_ROW = 1.6;

  /** The same, for one that travels in a block and is sorted in its reducer. */
  private static final double COST_OF_A_ROW_IN_KEY_ORDER = 1.15;

  public final Shuffle shuffle;
  public final Skew skew;
  public final Estimate estimate;
  private List<Rewrite> rewrites = emptyList();
  private boolean isPrecaution;
  private boolean keepsAggregating;
  private List<Tap> taps = emptyList();
  private OptionalInt pinnedReducers = OptionalInt.empty();
  private Optional<VertexManager> manager = Optional.empty();
  private Optional<HashJoinSpec> hashJoin = Optional.empty();
  private boolean sortsInReducers;
  private Optional<Finisher> finisher = Optional.empty();
  private Optional<AddedShuffle> addedShuffle = Optional.empty();
  private Optional<Stitch> stitch = Optional.empty();
  private OptionalInt partitionLimit = OptionalInt.empty();

  /** Hive's own plan, to which a rule adds its parts. */
  public ShufflePlan(Shuffle shuffle, Skew skew, Estimate estimate) {
    this.shuffle = shuffle;
    this.skew = skew;
    this.estimate = estimate;
  }

  private ShufflePlan with(java.util.function.Consumer<ShufflePlan> change) {
    ShufflePlan copy = new ShufflePlan(shuffle, skew, estimate);
    copy.rewrites = rewrites;
    copy.isPrecaution = isPrecaution;
    copy.keepsAggregating = keepsAggregating;
    copy.taps = taps;
    copy.pinnedReducers = pinnedReducers;
    copy.manager = manager;
    copy.hashJoin = hashJoin;
    copy.sortsInReducers = sortsInReducers;
    copy.finisher = finisher;
    copy.addedShuffle = addedShuffle;
    copy.stitch = stitch;
    copy.partitionLimit = partitionLimit;
    change.accept(copy);
    return copy;
  }

  private static <T> List<T> concat(List<T> first, List<T> more) {
    return Collections.unmodifiableList(
        Stream.concat(first.stream(), more.stream()).collect(toList()));
  }

  public ShufflePlan by(Rewrite rewrite) {
    return with(copy -> copy.rewrites = concat(rewrites, singletonList(rewrite)));
  }

  public ShufflePlan asAPrecaution() {
    return with(copy -> copy.isPrecaution = true);
  }

  public ShufflePlan keepingAggregating() {
    return with(copy -> copy.keepsAggregating = true);
  }

  /** After the taps that it has. */
  public ShufflePlan tapping(List<Tap> more) {
    return with(copy -> copy.taps = concat(taps, more));
  }

  public ShufflePlan pinning(int reducers) {
    return with(copy -> copy.pinnedReducers = OptionalInt.of(reducers));
  }

  public ShufflePlan managedBy(VertexManager own) {
    return with(copy -> copy.manager = Optional.of(own));
  }

  public ShufflePlan joiningBy(HashJoinSpec join) {
    return with(copy -> copy.hashJoin = Optional.of(join));
  }

  public ShufflePlan sortingInReducers() {
    return with(copy -> copy.sortsInReducers = true);
  }

  public ShufflePlan finishedBy(Finisher last) {
    return with(copy -> copy.finisher = Optional.of(last));
  }

  public ShufflePlan adding(AddedShuffle added) {
    return with(copy -> copy.addedShuffle = Optional.of(added));
  }

  public ShufflePlan stitching(Stitch files) {
    return with(copy -> copy.stitch = Optional.of(files));
  }

  public ShufflePlan raisingPartitionLimit(OptionalInt limit) {
    return with(copy -> copy.partitionLimit = limit);
  }

  /** The remedy, and then the passes that have added to it. */
  public List<Rewrite> rewrites() {
    return rewrites;
  }

  /** Whether it was made without evidence of skew. */
  public boolean isPrecaution() {
    return isPrecaution;
  }

  /** Whether the partial aggregations before the sinks never give up. */
  public boolean keepsAggregating() {
    return keepsAggregating;
  }

  /** A sink's rows pass its taps in this order. */
  public List<Tap> taps() {
    return taps;
  }

  /** Empty if the count is Hive's, and Tez may merge partitions. */
  public OptionalInt pinnedReducers() {
    return pinnedReducers;
  }

  public Optional<VertexManager> manager() {
    return manager;
  }

  public Optional<HashJoinSpec> hashJoin() {
    return hashJoin;
  }

  public boolean sortsInReducers() {
    return sortsInReducers;
  }

  public Optional<Finisher> finisher() {
    return finisher;
  }

  public Optional<AddedShuffle> addedShuffle() {
    return addedShuffle;
  }

  public Optional<Stitch> stitch() {
    return stitch;
  }

  /** Empty unless its manager or its routing can tell. */
  public Optional<TaskOrigins> origins() {
    return manager.isPresent()
        ? manager.map(VertexManager::origins)
        : taps.stream()
            .map(tap -> tap.stage.origins())
            .filter(Optional::isPresent)
            .findFirst()
            .map(origins -> new TaskOrigins.Fixed(origins.get()));
  }

  /** What the limit on the dynamic partitions of one task is raised to. */
  public OptionalInt partitionLimit() {
    return partitionLimit;
  }

  public Rewrite remedy() {
    return rewrites.get(0);
  }

  public List<Tap> tapsOn(PlanNode sink) {
    return taps.stream()
        .filter(tap -> tap.sink.operator().equals(sink.operator()))
        .collect(toList());
  }

  /** Those of all stages on one sink. */
  public Set<Trait> traitsOf(PlanNode sink) {
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    tapsOn(sink).forEach(tap -> traits.addAll(tap.stage.traits()));
    return traits;
  }

  public boolean has(Trait trait) {
    return taps.stream().anyMatch(tap -> tap.stage.traits().contains(trait));
  }

  public boolean has(Trait trait, ShuffleInput input) {
    return input.sinks().stream().anyMatch(sink -> traitsOf(sink).contains(trait));
  }

  public boolean tracksUnmatchedRows() {
    return finisher.filter(last -> last.kind == Finisher.Kind.UNMATCHED_ROWS).isPresent();
  }

  /** Whether the manager may give the rows of one key of this input to several tasks. */
  public boolean maySplit(ShuffleInput input) {
    return manager
        .filter(own -> !own.constraints().wholeInputs.containsKey(input.position()))
        .isPresent();
  }

  /**
   * How many partitions its sinks write; more than there are reducers if it divides them into
   * lanes.
   */
  public int partitions() {
    return manager
        .map(own -> own.constraints().partitions * own.constraints().lanes)
        .orElseGet(
            () -> pinnedReducers.orElseGet(() -> TezGraph.partitionsOf(shuffle.node().work())));
  }

  /** The most reducers that may run. */
  public int mostTasks() {
    return manager.map(own -> own.constraints().mostTasks).orElseGet(this::partitions);
  }

  /** The work of the whole shuffle, in units of a row that travels in a block to a hash join. */
  public double cost() {
    double ofARow =
        hashJoin
            .map(join -> join.inKeyOrder ? COST_OF_A_ROW_IN_KEY_ORDER : 1)
            .orElse(sortsInReducers ? COST_OF_A_ROW_IN_KEY_ORDER : COST_OF_A_SORTED_ROW);
    return estimate.loads.total() * ofARow + estimate.otherCost();
  }
}
