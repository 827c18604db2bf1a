package io.unskew.rule;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.Freedom;
import io.unskew.balance.HotKey;
import io.unskew.balance.Layout;
import io.unskew.balance.Route;
import io.unskew.edit.Edit;
import io.unskew.edit.PinReducers;
import io.unskew.edit.RaisePartitionLimit;
import io.unskew.edit.TapSink;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Repeatability;
import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.route.FirstVersion;
import io.unskew.runtime.route.RoutingDesc;
import io.unskew.runtime.route.RoutingOperator;
import io.unskew.runtime.route.Salt;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/**
 * Divides a hot key's rows among reducers, and copies the other side's rows to each of them.
 *
 * <pre>
 *   orders --- sink ---\                orders --- Salted Reduce Sink ----- sink ---\
 *                       join     =&gt;                                                  join
 *   products - sink ---/                products - Dimension Replication -- sink ---/
 * </pre>
 */
public final class SaltJoin implements Rule {

  @Override
  public Remedy remedy() {
    return new Remedy("salt", "Hot rows are spread over the reducers");
  }

  @Override
  public boolean serves(Purpose purpose) {
    return purpose == Purpose.JOIN;
  }

  @Override
  public Proposal propose(Case at) throws Refused {
    Layout layout = Layout.plan(at.skew, freedomOf(at));
    if (!at.skew.isRelievedBy(layout.loads())) {
      throw new Refused(obstacle(at));
    }
    OptionalInt partitionLimit = partitionLimit(at, layout);
    List<ShuffleInput> spread =
        at.shuffle.inputs().stream()
            .filter(
                input ->
                    layout.routes(input.position()).stream().anyMatch(route -> route.choices() > 1))
            .collect(toList());
    boolean byTask =
        spread.stream()
            .anyMatch(
                input ->
                    input.sinks().stream().anyMatch(sink -> saltFor(at, input, sink) == Salt.TASK));
    Optional<Refusal> staysWhole =
        Optional.of(obstacle(at)).filter(cause -> spread.isEmpty() && cause != Refusal.NO_GAIN);
    return new Proposal(layout.keys(), layout.loads(), 0, () -> edits(at, layout, partitionLimit))
        .with(new Caveats(byTask, staysWhole, partitionLimit));
  }

  private static Freedom freedomOf(Case at) {
    boolean[] spreadable = new boolean[at.shuffle.inputs().size()];
    for (int input = 0; input < spreadable.length; input++) {
      spreadable[input] = at.shuffle.consumer().maySpread(input) && canCopyAllBut(input, at);
    }
    double leastRows = PartSize.leastRows(at);
    return new Freedom(
        spreadable, !at.shuffle.hasFloatingKey() && leastRows == 0, at.limits.maxCopies, leastRows);
  }

  private static boolean canCopyAllBut(int spread, Case at) {
    return (at.shuffle.stage().graph().isPresent() && FirstVersion.canBeKeptIn(at.scratch, at.conf))
        || at.shuffle.inputs().stream()
            .allMatch(input -> input.position() == spread || input.repeatsRows());
  }

  /** What keeps the hottest key in one piece. */
  private static Refusal obstacle(Case at) {
    HotKey hottest = at.skew.keys().stream().findFirst().orElse(null);
    if (at.skew.census().rowsThatMustStay() > (hottest == null ? 0 : hottest.rows())) {
      return Refusal.KEY_MUST_STAY;
    }
    if (hottest == null || !at.skew.isHot(hottest)) {
      return Refusal.NO_GAIN;
    }
    int side =
        Collections.max(
                at.shuffle.inputs(),
                Comparator.comparingDouble(input -> hottest.rows(input.position())))
            .position();
    if (hottest.canMatch() && !at.shuffle.consumer().maySpread(side)) {
      return Refusal.HOT_SIDE_STAYS_TOGETHER;
    }
    if (hottest.canMatch() && !canCopyAllBut(side, at)) {
      return Refusal.COPIES_MAY_DIFFER;
    }
    if (hottest.rows() < 2 * PartSize.leastRows(at)) {
      return Refusal.SMALL_FILES;
    }
    return hottest.canMatch() && hottest.rows() - hottest.rows(side) > at.limits.maxCopies
        ? Refusal.TOO_MANY_COPIES
        : Refusal.NO_GAIN;
  }

  /**
   * A reducer that takes over other reducers' keys also writes their partitions, so it could pass
   * Hive's limit for one task in a statement that Hive's own plan gets through.
   */
  private static OptionalInt partitionLimit(Case at, Layout layout) {
    long now =
        at.shuffle.writes().dynamicPartitions().stream()
            .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
            .max()
            .orElse(0);
    long needed = Math.min(HiveSettings.maxDynamicPartitions(at.conf), now * layout.mostOrigins());
    return needed > now ? OptionalInt.of((int) needed) : OptionalInt.empty();
  }

  private static List<Edit> edits(Case at, Layout layout, OptionalInt partitionLimit) {
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(at.shuffle, layout.loads().reducers(), at.conf));
    partitionLimit.ifPresent(
        limit ->
            at.shuffle
                .writes()
                .dynamicPartitions()
                .forEach(each -> edits.add(new RaisePartitionLimit(each, limit))));
    for (ShuffleInput input : at.shuffle.inputs()) {
      if (layout.rehashes() || !layout.routes(input.position()).isEmpty()) {
        for (PlanNode sink : input.sinks()) {
          edits.add(
              new TapSink(
                  sink.operator(),
                  new RoutingOperator(sink.operator(), routing(at, layout, input, sink))));
        }
      }
    }
    return edits;
  }

  private static RoutingDesc routing(Case at, Layout layout, ShuffleInput input, PlanNode sink) {
    List<Route> routes = layout.routes(input.position());
    Salt salt = saltFor(at, input, sink);
    RoutingDesc desc =
        layout.divides(input.position())
            ? new RoutingDesc.Salted(routes, salt, layout.rehashes())
            : new RoutingDesc.Replicated(routes, salt, layout.rehashes());
    desc.explain(describe(routes, salt, layout.rehashes()));
    if (!input.repeatsRows() && routes.stream().anyMatch(route -> route.copies() > 1)) {
      desc.keepFirstVersionIn(new Path(at.scratch, "unskew-copies-" + UUID.randomUUID()));
      desc.explain(desc.getSummary() + "; a rerun sends the first attempt's copies");
    }
    if (at.shuffle.writes().compressByOrder()
        && at.shuffle.node().desc() instanceof CommonMergeJoinDesc) {
      desc.keepArrivalOrder();
    }
    return desc;
  }

  /**
   * The most even salt that is the same in every attempt of a task. Rows that are dealt out one by
   * one lose their neighbours, with which they share the values that a written table compresses.
   */
  private static Salt saltFor(Case at, ShuffleInput input, PlanNode sink) {
    Repeatability repeatability = input.repeatability(sink);
    boolean keepsNeighbours = at.shuffle.writes().compressByOrder();
    if (repeatability == Repeatability.SEQUENCE) {
      return keepsNeighbours ? Salt.LONG_TURNS : Salt.TURNS;
    }
    if (repeatability == Repeatability.ROWS && HiveCompat.valueColumns(sink.sinkDesc()).isEmpty()) {
      return Salt.TURNS_PER_KEY;
    }
    return repeatability == Repeatability.ROWS && !keepsNeighbours ? Salt.ROW_HASH : Salt.TASK;
  }

  private static String describe(List<Route> routes, Salt salt, boolean rehashes) {
    IntSummaryStatistics spread =
        routes.stream().mapToInt(Route::choices).filter(n -> n > 1).summaryStatistics();
    IntSummaryStatistics copied =
        routes.stream().mapToInt(Route::copies).filter(n -> n > 1).summaryStatistics();
    long moved = routes.stream().filter(route -> route.choices() * route.copies() == 1).count();
    StringJoiner parts = new StringJoiner("; ");
    if (spread.getCount() > 0) {
      parts.add(
          Words.count(spread.getCount(), "key")
              + " spread over up to "
              + spread.getMax()
              + " reducers "
              + salt.description());
    }
    if (copied.getCount() > 0) {
      parts.add(
          Words.count(copied.getCount(), "key")
              + " copied to up to "
              + copied.getMax()
              + " reducers");
    }
    if (moved > 0) {
      parts.add(Words.count(moved, "key") + " moved to an emptier reducer");
    }
    if (rehashes) {
      parts.add("all other keys rehashed");
    }
    return parts.toString();
  }
}
