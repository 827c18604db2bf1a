package io.unskew.remedy.ranges;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.PartSize;
import io.unskew.rewrite.JoinShape;
import io.unskew.remedy.PartitionLimit;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.Rule;
import io.unskew.rewrite.SavedRows;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.SaltLayout;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.Route;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.InsertOperator;
import io.unskew.rewrite.lower.PinReducers;
import io.unskew.rewrite.lower.TapSink;
import io.unskew.rewrite.verify.Preconditions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Determinism;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.WindowSpec;
import io.unskew.plan.Writes;
import io.unskew.remedy.ranges.task.CarryOver;
import io.unskew.remedy.ranges.task.RangeRouter;
import io.unskew.remedy.ranges.task.Ranges;
import io.unskew.remedy.ranges.task.Ties;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.vector.ptf.VectorPTFOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.VectorPTFDesc;
import org.apache.hadoop.hive.serde2.typeinfo.CharTypeInfo;

/**
 * Cuts a hot window partition into ranges of its order, one for each of several reducers. Every
 * task also sends each range the totals of its rows in the others, and copies of the few rows next
 * to the range. Hive's own window runs on each range, and the totals are then carried over into its
 * results.
 *
 * <pre>
 *   scan - sink - window - tail    =&gt;    scan - Window Ranges - sink - window - Carry Over - tail
 *
 *   x        3 1 4 | 1 5 9      the second range gets the total 3 + 1, and a copy of the 4
 *   sum(x)   3 4 8 | 9 14 23
 *   lag(x)   - 3 1 | 4 1 5
 * </pre>
 */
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
  public Remedy remedy() {
    return new Remedy("ranges", "Hot rows are cut into ranges, each with its own reducer");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer().purpose() == Purpose.WINDOW;
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    WindowSpec window = new WindowSpec(context.shuffle);
    Refusal.NOT_NEEDED.unless(!window.stopsEarly());
    Preconditions.checkWhatFollows(context.shuffle, window.operator, context.query);
    Refusal.LLAP.unless(context.limits.jarIsOnLlap || !context.shuffle.node().work().getLlapMode());
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        window.keyTypes.stream().noneMatch(CharTypeInfo.class::isInstance)
            && window.keyTypes.subList(0, window.partitionColumns).stream()
                .allMatch(JoinShape::equalsByBytes));
    WindowNeeds needs = new WindowNeeds(window, window.operator instanceof VectorPTFOperator);
    // Otherwise one range could get the rows of one attempt, and the next range the totals of
    // another.
    Refusal.ROWS_MAY_DIFFER.unless(
        context.shuffle.inputs().get(0).repeatsRows() && (!needs.roundsAWholeTotal || repeatsOrder(context)));
    PartSize parts = PartSize.amongOtherKeys(context);
    SaltLayout layout =
        SaltLayout.plan(context.skew, new SaltConstraints(new boolean[] {true}, false, 0, parts.leastRows));
    Refusal.NEEDS_WHOLE_PARTITION.unless(
        layout.routes(0).stream().mapToLong(Route::choices).sum() * needs.neighbours()
            <= MOST_HELD_ROWS);
    Ties ties =
        tiesFor(
            context,
            needs,
            layout.routes(0).stream()
                .anyMatch(
                    route -> route.choices() > 1 && shareOfSingles(context, route) < MOSTLY_UNTIED));

    for (Route route : layout.routes(0)) {
      Refusal.TOO_MANY_RANKS.unless(
          !needs.ranksDensely || shareOfSingles(context, route) <= MOSTLY_TIED || route.choices() == 1);
    }
    RangePlan ranges = new RangePlan(context, window, needs, layout);
    Refusal.ORDER_UNKNOWN.unless(!ranges.partitions.isEmpty());
    // The plan holds the values at which the ranges begin.
    Refusal.ENCRYPTED.unless(!SavedRows.isEncrypted(context));
    LoadEstimate loads = ranges.loads;
    (parts.leastRows > 0 ? parts.reason : Refusal.NO_GAIN)
        .unless(context.skew.isRelievedBy(layout.loads()));
    Refusal.TOO_MANY_NEIGHBOURS.unless(
        ranges.copies <= Math.min((double) context.limits.maxCopies, context.skew.load()));
    (ranges.isHeldBackByCopies ? Refusal.TOO_MANY_NEIGHBOURS : Refusal.NO_GAIN)
        .unless(context.skew.isRelievedBy(loads));
    return PartitionLimit.raisedFor(
        new Proposal(
                layout.keys(),
                loads,
                0,
                () -> edits(context, window, needs, ties, ranges.partitions, loads.reducers()))
            .with(
                Caveats.dependingOnTasks(!needs.isOrdered() && SaltRouting.dependsOnTasks(context, layout))),
        layout.mostOrigins(),
        context);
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

  private static List<Edit> edits(
      RuleContext context, WindowSpec window, WindowNeeds needs, Ties ties, List<Ranges> partitions, int reducers)
      throws HiveException {
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(context.shuffle, reducers, context.conf));
    ShuffleInput input = context.shuffle.inputs().get(0);
    List<PlanNode> sinks = input.sinks();

    for (PlanNode sink : sinks) {
      RangeRouter.Desc desc = new RangeRouter.Desc();
      desc.ties = ties;
      desc.salt = SaltRouting.saltFor(context, input, sink);
      desc.source = sinks.indexOf(sink);
      desc.partitions = partitions.toArray(new Ranges[0]);
      desc.carried = needs.carried();
      desc.moving = needs.moving();
      desc.key = sink.sinkDesc().getKeySerializeInfo();
      desc.value = sink.sinkDesc().getValueSerializeInfo();
      desc.ordered = needs.isOrdered();
      desc.ranksDensely = needs.ranksDensely;
      desc.rowsBefore = needs.rowsBefore;
      desc.rowsAfter = needs.rowsAfter;
      desc.explain(Words.count(partitions.size(), "partition") + " cut into ranges or moved");
      edits.add(new TapSink(sink.operator(), new RangeRouter(sink.operator(), desc)));
    }
    int[] batchColumns =
        window.operator instanceof VectorPTFOperator
            ? ((VectorPTFDesc) ((VectorPTFOperator) window.operator).getVectorDesc())
                .getVectorPTFInfo()
                .getOutputColumnMap()
            : null;
    edits.add(
        InsertOperator.below(
            window.operator,
            new CarryOver(
                window.operator,
                new CarryOver.Desc(
                    needs.carried(),
                    batchColumns,
                    needs.isOrdered()
                        && !needs.addsFloatingNumbers
                        && (ties == Ties.BY_VALUE || repeatsOrder(context))))));
    return edits;
  }

  /** Ranges that look at each other's rows must agree on their order. */
  private static Ties tiesFor(RuleContext context, WindowNeeds needs, boolean manyTies) throws Refused {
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
    return input.sinks().stream()
        .allMatch(sink -> input.repeatability(sink) == Determinism.SEQUENCE);
  }
}
