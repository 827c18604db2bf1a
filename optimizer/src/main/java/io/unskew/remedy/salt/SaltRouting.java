package io.unskew.remedy.salt;

import io.unskew.balance.Route;
import io.unskew.balance.SaltLayout;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Determinism;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.TurnLength;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Words;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;

/** Turns a {@link SaltLayout} into the taps that send each row where it says. */
public final class SaltRouting {
  private SaltRouting() {}

  public static Estimate estimateOf(RuleContext context, SaltLayout layout) {
    return new Estimate(layout.keys(), layout.loads())
        .withCopies(layout.copies())
        .dependingOnTasks(dependsOnTasks(context, layout));
  }

  public static List<Tap> taps(RuleContext context, SaltLayout layout) {
    List<Tap> taps = new ArrayList<>();
    for (ShuffleInput input : context.shuffle.inputs()) {
      List<Route> routes = layout.routes(input.position());
      int[] copied =
          routes.stream()
              .filter(route -> route.copies() > 1)
              .mapToInt(route -> route.hash)
              .toArray();
      if (copied.length > 0 && !input.repeatsRows()) {
        taps.addAll(
            Tap.onEach(
                input.sinks(),
                sink ->
                    new ReplayLog(context.query.scratch, copied, context.limits.maxSavedBytes)));
      }
      if (layout.rehashes() || !routes.isEmpty()) {
        taps.addAll(Tap.onEach(input.sinks(), sink -> routing(context, layout, input, sink)));
      }
    }
    return taps;
  }

  /**
   * Whether some rows are spread by their task or in few turns, so that the loads depend on how the
   * keys lie in the tasks.
   */
  public static boolean dependsOnTasks(RuleContext context, SaltLayout layout) {
    return context.shuffle.inputs().stream()
        .filter(input -> layout.spreads(input.position()))
        .flatMap(input -> input.sinks().stream().map(sink -> saltFor(context, input, sink)))
        .anyMatch(
            salt -> salt == Salt.TASK || (salt == Salt.LONG_TURNS && TurnLength.isCoarse(context)));
  }

  /** Whether rows are copied that an outer join emits even without a match. */
  public static boolean copiesKeptRows(RuleContext context, SaltLayout layout, ShuffleInput input) {
    return context.shuffle.inputs().size() == 2
        && context.shuffle.consumer().keepsUnmatchedRows(input.position())
        && layout.routes(input.position()).stream().anyMatch(route -> route.copies() > 1);
  }

  private static RoutingStage routing(
      RuleContext context, SaltLayout layout, ShuffleInput input, PlanNode sink) {
    Salt salt = saltFor(context, input, sink);
    List<Route> routes =
        layout.routes(
            input.position(), salt == Salt.LONG_TURNS ? TurnLength.leastRows(context) : 0);
    RoutingStage desc =
        layout.divides(input.position())
            ? new RoutingStage.Salted(routes, salt, layout.rehashes())
            : new RoutingStage.Replicated(routes, salt, layout.rehashes());
    desc.explain(describe(routes, salt, layout.rehashes()));

    if (copiesKeptRows(context, layout, input)) {
      desc.markCopies();
    }
    if (context.shuffle.writes().compressByOrder()
        && context.shuffle.node().desc() instanceof CommonMergeJoinDesc) {
      desc.keepArrivalOrder();
    }
    return desc;
  }

  /**
   * The most even salt that is the same in every attempt of a task. Rows that are dealt out one by
   * one lose their neighbours, with which they share the values that a written table compresses.
   */
  public static Salt saltFor(RuleContext context, ShuffleInput input, PlanNode sink) {
    Determinism repeatability = input.determinism(sink);
    boolean keepsNeighbours = context.shuffle.writes().compressByOrder();
    if (repeatability == Determinism.SEQUENCE) {
      // MapReduce's sort would shuffle the turns of a task, and its keys cannot be numbered.
      Salt together = context.isOnTez() ? Salt.LONG_TURNS : Salt.TASK;
      return keepsNeighbours ? together : Salt.TURNS;
    }
    if (repeatability == Determinism.ROWS && HiveCompat.valueColumns(sink.sinkDesc()).isEmpty()) {
      return Salt.TURNS_PER_KEY;
    }
    return repeatability == Determinism.ROWS && !keepsNeighbours ? Salt.ROW_HASH : Salt.TASK;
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
