package io.unskew.rule;

import io.unskew.balance.Layout;
import io.unskew.balance.Route;
import io.unskew.edit.Edit;
import io.unskew.edit.TapSink;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Repeatability;
import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.FirstVersion;
import io.unskew.runtime.block.RowPacker;
import io.unskew.runtime.route.RoutingDesc;
import io.unskew.runtime.route.RoutingOperator;
import io.unskew.runtime.route.Salt;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;

/** Turns a {@link Layout} into the taps that send each row where it says. */
final class Routing {
  private Routing() {}

  static List<Edit> of(Case at, Layout layout) {
    List<Edit> edits = new ArrayList<>();
    for (ShuffleInput input : at.shuffle.inputs()) {
      if (layout.rehashes() || !layout.routes(input.position()).isEmpty()) {
        int[] copied =
            layout.routes(input.position()).stream()
                .filter(route -> route.copies() > 1)
                .mapToInt(route -> route.hash)
                .toArray();
        for (PlanNode sink : input.sinks()) {
          if (!input.repeatsRows() && copied.length > 0) {
            edits.add(
                new TapSink(
                    sink.operator(),
                    new FirstVersion(
                        sink.operator(),
                        new FirstVersion.Desc(at.scratch, copied, at.limits.maxSavedBytes))));
          }
          edits.add(
              new TapSink(
                  sink.operator(),
                  new RoutingOperator(sink.operator(), routing(at, layout, input, sink))));
        }
      }
    }
    return edits;
  }

  /** The route of a key with a NULL holds its bytes, and so the values of its other columns. */
  static boolean wouldLeak(Case at, Layout layout) {
    return at.shuffle.keyFormat().types.length > 1
        && layout.keys().stream().anyMatch(key -> !key.canMatch())
        && SavedRows.isEncrypted(at);
  }

  /** The last of a shuffle's taps. */
  static List<Edit> inBlocks(Case at, RowPacker.Desc packing) {
    List<Edit> edits = new ArrayList<>();
    for (PlanNode sink : at.shuffle.sinks()) {
      edits.add(new TapSink(sink.operator(), new RowPacker(sink.operator(), packing)));
    }
    return edits;
  }

  /**
   * Whether some rows are spread by their task or in few turns, so that the loads depend on how the
   * keys lie in the tasks.
   */
  static boolean dependsOnTasks(Case at, Layout layout) {
    return at.shuffle.inputs().stream()
        .filter(input -> layout.spreads(input.position()))
        .flatMap(input -> input.sinks().stream().map(sink -> saltFor(at, input, sink)))
        .anyMatch(
            salt -> salt == Salt.TASK || (salt == Salt.LONG_TURNS && TurnLength.isCoarse(at)));
  }

  /** Whether rows are copied that an outer join emits even without a match. */
  static boolean copiesKeptRows(Case at, Layout layout, ShuffleInput input) {
    return at.shuffle.inputs().size() == 2
        && at.shuffle.consumer().keepsUnmatchedRows(input.position())
        && layout.routes(input.position()).stream().anyMatch(route -> route.copies() > 1);
  }

  private static RoutingDesc routing(Case at, Layout layout, ShuffleInput input, PlanNode sink) {
    Salt salt = saltFor(at, input, sink);
    List<Route> routes =
        layout.routes(input.position(), salt == Salt.LONG_TURNS ? TurnLength.leastRows(at) : 0);
    RoutingDesc desc =
        layout.divides(input.position())
            ? new RoutingDesc.Salted(routes, salt, layout.rehashes())
            : new RoutingDesc.Replicated(routes, salt, layout.rehashes());
    desc.explain(describe(routes, salt, layout.rehashes()));

    if (copiesKeptRows(at, layout, input)) {
      desc.markCopies();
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
  static Salt saltFor(Case at, ShuffleInput input, PlanNode sink) {
    Repeatability repeatability = input.repeatability(sink);
    boolean keepsNeighbours = at.shuffle.writes().compressByOrder();
    if (repeatability == Repeatability.SEQUENCE) {
      // MapReduce's sort would shuffle the turns of a task, and its keys cannot be numbered.
      Salt together = at.isOnTez() ? Salt.LONG_TURNS : Salt.TASK;
      return keepsNeighbours ? together : Salt.TURNS;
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
