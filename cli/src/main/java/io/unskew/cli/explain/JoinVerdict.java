package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.cli.hive.HiveClient;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * What Unskew would do with one join. A part that does not apply is empty.
 *
 * @param advice what would change the verdict
 */
public record JoinVerdict(
    String vertex,
    String kind,
    String tables,
    String verdict,
    String reason,
    String advice,
    String evidence,
    String hotKeys,
    String expectedLoad) {
  private static final String LEFT_ALONE = "left alone";

  /** The hook reports on the shuffle joins; the others are known only from the plan. */
  static List<JoinVerdict> allIn(Plan plan, boolean hookInstalled) {
    List<JoinVerdict> verdicts =
        new ArrayList<>(plan.hookReports().stream().map(JoinVerdict::reported).toList());
    Set<String> reported = verdicts.stream().map(JoinVerdict::vertex).collect(toSet());
    PlanJoin.allIn(plan).stream()
        .filter(
            join ->
                join.kind() != PlanJoin.Kind.SHUFFLE
                    || !reported.contains(join.operator().vertex()))
        .forEach(join -> verdicts.add(unreported(join, hookInstalled)));
    return verdicts;
  }

  private static JoinVerdict reported(JsonNode join) {
    UnaryOperator<String> field = name -> join.path(name + ":").asText();
    return new JoinVerdict(
        field.apply("vertex"),
        PlanJoin.Kind.SHUFFLE.label(),
        field.apply("tables"),
        field.apply("verdict"),
        field.apply("reason"),
        field.apply("advice"),
        field.apply("evidence"),
        field.apply("hot keys"),
        field.apply("expected load"));
  }

  private static JoinVerdict unreported(PlanJoin join, boolean hookInstalled) {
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

  private static JoinVerdict leftAlone(PlanJoin join, String reason, String advice) {
    String tables =
        join.inputs().stream()
            .map(input -> input.table().toString())
            .distinct()
            .collect(joining(", "));
    return new JoinVerdict(
        join.operator().vertex(),
        join.kind().label(),
        tables,
        LEFT_ALONE,
        reason,
        advice,
        "",
        "",
        "");
  }
}
