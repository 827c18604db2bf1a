package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.cli.hive.HiveClient;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * What Unskew would do with one step of a plan. A part that does not apply is empty.
 *
 * @param kind the kind of join, or else "window", "aggregation", "write" or "sort"
 * @param key the names of the columns by which the rows are shuffled
 * @param outcome "cured", "helped", "changed", "left alone" or "unknown"
 * @param changes the remedies and passes of the plan, and what else it changes
 * @param advice what would change the verdict
 */
public record ShuffleVerdict(
    String vertex,
    String kind,
    String tables,
    String key,
    String outcome,
    String verdict,
    String reason,
    String changes,
    String advice,
    String evidence,
    String hotKeys,
    String expectedLoad,
    String reducersRun,
    String note,
    String whileTheJobRuns) {
  private static final String LEFT_ALONE = "left alone";

  /** The joins that the hook reports on, and then those that are known only from the plan. */
  static List<ShuffleVerdict> ofJoins(Plan plan, boolean hookInstalled) {
    List<ShuffleVerdict> reported = reportedIn(plan).filter(ShuffleVerdict::joinsTables).toList();
    Set<String> covered = reported.stream().map(ShuffleVerdict::vertex).collect(toSet());
    Stream<ShuffleVerdict> others =
        PlanJoin.allIn(plan).stream()
            .filter(join -> join.kind().isMapJoin() || !covered.contains(join.operator().vertex()))
            .map(join -> unreported(join, hookInstalled));
    return Stream.concat(reported.stream(), others).toList();
  }

  static List<ShuffleVerdict> ofOtherShuffles(Plan plan) {
    return reportedIn(plan).filter(verdict -> !verdict.joinsTables()).toList();
  }

  boolean staysSkewed() {
    return outcome.equals(LEFT_ALONE) && !hotKeys.isEmpty();
  }

  private boolean joinsTables() {
    return kind.endsWith("join");
  }

  private static Stream<ShuffleVerdict> reportedIn(Plan plan) {
    return plan.hookReports().stream().map(ShuffleVerdict::reported);
  }

  private static ShuffleVerdict reported(JsonNode shuffle) {
    UnaryOperator<String> field = name -> shuffle.path(name + ":").asText();
    String step = field.apply("step");
    return new ShuffleVerdict(
        field.apply("vertex"),
        step.equals("join") ? PlanJoin.Kind.SHUFFLE.label() : step,
        field.apply("tables"),
        field.apply("key"),
        field.apply("outcome"),
        field.apply("verdict"),
        field.apply("reason"),
        field.apply("changes"),
        field.apply("advice"),
        field.apply("evidence"),
        field.apply("hot keys"),
        field.apply("expected load"),
        field.apply("reducers run"),
        field.apply("note"),
        field.apply("while the job runs"));
  }

  private static ShuffleVerdict unreported(PlanJoin join, boolean hookInstalled) {
    String already =
        "it is already a " + join.kind().label() + ", which does not shuffle its big side";
    return switch (join.kind()) {
      case MAP ->
          leftAlone(
              join,
              already,
              "Hive shuffles it once the small side outgrows hive.auto.convert.join.noconditionaltask.size");
      case BUCKET_MAP, SORT_MERGE ->
          leftAlone(join, already, "its tasks are as even as the buckets: see unskew doctor");
      case SHUFFLE ->
          hookInstalled
              ? leftAlone(join, "the hook gave no report on it", "see the server's log")
              : leftAlone(
                  join,
                  "this server does not run Unskew",
                  "add " + HiveClient.HOOK + " to hive.semantic.analyzer.hook");
    };
  }

  private static ShuffleVerdict leftAlone(PlanJoin join, String reason, String advice) {
    String tables =
        join.inputs().stream()
            .map(input -> input.table().toString())
            .distinct()
            .collect(joining(", "));
    return new ShuffleVerdict(
        join.operator().vertex(),
        join.kind().label(),
        tables,
        "",
        LEFT_ALONE,
        LEFT_ALONE,
        reason,
        "",
        advice,
        "",
        "",
        "",
        "",
        "",
        "");
  }
}
