package io.unskew.remedy.ranges;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.Route;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.SaltLayout;
import io.unskew.plan.Determinism;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Window;
import io.unskew.plan.WindowSpec;
import io.unskew.plan.Writes;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.ranges.task.CarryOver;
import io.unskew.remedy.ranges.task.RangeRouter;
import io.unskew.remedy.ranges.task.Ranges;
import io.unskew.remedy.ranges.task.Ties;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.Finisher;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.ptf.VectorPTFOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.VectorPTFDesc;

/** Cuts a window's hot partitions into ranges of their order. */
public final class CutWindow implements Rule {
  /** The rows that one task may have to hold as neighbours. */
  private static final int MOST_HELD_ROWS = 50_000;

  /**
   * A partition has many ties if fewer than this share of its rows have a key of their own. Their
   * order then decides how well a table compresses.
   */
  private static final double MOSTLY_UNTIED = 0.9;

  /** A dense rank copies a row of each key to all later ranges, so nearly all rows must tie. */
  private static final double MOSTLY_TIED = 1 - MOSTLY_UNTIED;

  @Override
  public Rewrite name() {
    return Rewrite.RANGES;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer() instanceof Window;
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused, HiveException {
    WindowSpec window = Window.of(context.shuffle).spec();
    Refusal.NOT_NEEDED.unless(!window.stopsEarly());
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    WindowNeeds needs = new WindowNeeds(window);
    double leastRows = PartSize.leastRows(context);
    SaltLayout layout =
        SaltLayout.plan(
            context.skew, new SaltConstraints(new boolean[] {true}, false, 0, leastRows));
    List<Route> divided =
        layout.routes(0).stream().filter(route -> route.choices() > 1).collect(toList());
    Refusal.FRAME_TOO_WIDE.unless(
        layout.routes(0).stream().mapToLong(Route::choices).sum() * needs.neighbours()
            <= MOST_HELD_ROWS,
        "a task would hold too many neighbours");
    Ties ties =
        tiesFor(
            context,
            needs,
            divided.stream().anyMatch(route -> shareOfSingles(context, route) < MOSTLY_UNTIED));
    Refusal.TOO_MANY_RANKS.unless(
        !needs.ranksDensely
            || divided.stream().allMatch(route -> shareOfSingles(context, route) <= MOSTLY_TIED));
    RangePlan ranges = new RangePlan(context, window, needs, layout);
    Refusal.ORDER_UNKNOWN.unless(!ranges.partitions.isEmpty());
    Refusal obstacle =
        !context.skew.isRelievedBy(layout.loads()) && leastRows > 0
            ? Refusal.SMALL_FILES
            : ranges.isHeldBackByCopies || ranges.copies > context.limits.maxCopies
                ? Refusal.TOO_MANY_NEIGHBOURS
                : Refusal.NO_GAIN;
    Estimate estimate =
        new Estimate(layout.keys(), ranges.loads)
            .withCopies(ranges.copies)
            .heldBackBy(obstacle, false)
            .dependingOnTasks(!needs.isOrdered() && SaltRouting.dependsOnTasks(context, layout));
    return context
        .planWith(estimate)
        .pinning(ranges.loads.reducers())
        .tapping(taps(context, needs, ties, ranges.partitions))
        .finishedBy(finisher(window, needs, ties == Ties.BY_VALUE || repeatsOrder(context)))
        .raisingPartitionLimit(context.partitionLimit().raisedFor(layout.mostOrigins()));
  }

  /** Copies may double the shuffle, and no more. */
  @Override
  public void checkWorth(ShufflePlan plan, RuleContext context) throws Refused {
    Refusal.TOO_MANY_NEIGHBOURS.unless(plan.estimate.copies() <= context.skew.load());
  }

  /**
   * The share of a sample's keys that it has only once is about the share of the rows whose key it
   * lacks.
   */
  private static double shareOfSingles(RuleContext context, Route route) {
    List<byte[]> sorted = context.skew.census().wholeKeys(route.hash);
    long single =
        IntStream.range(0, sorted.size())
            .filter(i -> i == 0 || !Arrays.equals(sorted.get(i - 1), sorted.get(i)))
            .filter(i -> i + 1 == sorted.size() || !Arrays.equals(sorted.get(i + 1), sorted.get(i)))
            .count();
    return sorted.isEmpty() ? 1 : (double) single / sorted.size();
  }

  private static List<Tap> taps(
      RuleContext context, WindowNeeds needs, Ties ties, List<Ranges> partitions)
      throws HiveException {
    List<Tap> taps = new ArrayList<>();
    ShuffleInput input = context.shuffle.inputs().get(0);
    List<PlanNode> sinks = input.sinks();

    for (PlanNode sink : sinks) {
      RangeRouter stage = new RangeRouter();
      stage.roundsAWholeTotal = needs.roundsAWholeTotal;
      stage.ties = ties;
      stage.salt = SaltRouting.saltFor(context, input, sink);
      stage.source = sinks.indexOf(sink);
      stage.partitions = partitions.toArray(new Ranges[0]);
      stage.carried = needs.carried();
      stage.moving = needs.moving();
      stage.key = sink.sinkDesc().getKeySerializeInfo();
      stage.value = sink.sinkDesc().getValueSerializeInfo();
      stage.ordered = needs.isOrdered();
      stage.ranksDensely = needs.ranksDensely;
      stage.rowsBefore = needs.rowsBefore;
      stage.rowsAfter = needs.rowsAfter;
      stage.explain(Words.count(partitions.size(), "partition") + " cut into ranges or moved");
      taps.add(new Tap(sink, stage));
    }
    return taps;
  }

  private static Finisher finisher(WindowSpec window, WindowNeeds needs, boolean tiesRepeat)
      throws HiveException {
    int[] batchColumns =
        window.isVectorized()
            ? ((VectorPTFDesc) ((VectorPTFOperator) window.operator).getVectorDesc())
                .getVectorPTFInfo()
                .getOutputColumnMap()
            : null;
    return new Finisher(
        needs.isOrdered() && !needs.addsFloatingNumbers && tiesRepeat
            ? Finisher.Kind.DETERMINISTIC_TOTALS
            : Finisher.Kind.CARRIED_TOTALS,
        window.operator,
        new CarryOver(window.operator, new CarryOver.Desc(needs.carried(), batchColumns)),
        Optional.empty());
  }

  /** Ranges that look at each other's rows must agree on their order. */
  private static Ties tiesFor(RuleContext context, WindowNeeds needs, boolean manyTies)
      throws Refused {
    Writes writes = context.shuffle.writes();
    boolean hasNeighbours = needs.neighbours() > 0;
    // A later step can rely on these rows only if every attempt gives the same.
    boolean shouldAgree = hasNeighbours || (needs.isOrdered() && !writes.leaveFilesForEachTask());
    if (writes.compressByOrder() && (repeatsOrder(context) || !shouldAgree || manyTies)) {
      Refusal.TIES_WOULD_BE_MIXED.unless(!hasNeighbours || repeatsOrder(context));
      return Ties.BY_ARRIVAL;
    }
    return needs.isOrdered() ? Ties.BY_VALUE : Ties.ANY_WAY;
  }

  private static boolean repeatsOrder(RuleContext context) {
    ShuffleInput input = context.shuffle.inputs().get(0);
    return input.sinks().stream().allMatch(sink -> input.determinism(sink) == Determinism.SEQUENCE);
  }
}
