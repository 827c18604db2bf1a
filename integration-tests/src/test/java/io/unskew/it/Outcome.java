package io.unskew.it;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one statement returned, printed, wrote to the audit log and ran. */
public record Outcome(
    List<String> rows, String console, List<JsonNode> audit, List<TaskRun> tasks) {
  /** A line that a measurement repeats ends otherwise. */
  private static final Pattern CHANGED =
      Pattern.compile(
          "Unskew: (Reducer \\d+|Stage-\\d+), .*\\. Hot rows .*x \\((estimated|guessed)\\)");

  public static Outcome of(
      EmbeddedHive hive, HiveSession session, String sql, Map<String, String> settings) {
    TaskHistory history = hive.watchTasks();
    ServerLog log = new ServerLog(hive);
    List<String> rows = session.with(settings, () -> session.query(sql));
    return new Outcome(rows, session.console(), log.auditEntries(), history.tasks());
  }

  public Outcome withRows(List<String> others) {
    return new Outcome(others, console, audit, tasks);
  }

  /** The lines for the user, and each verdict in full. */
  public List<String> statements() {
    return Stream.concat(
            messages().stream(), audit.stream().map(entry -> entry.get("detail").asText()))
        .toList();
  }

  /** The remedies that ran, also as a precaution. A watch counts only if it split. */
  public Set<String> remedies() {
    return audit.stream()
        .filter(entry -> entry.path("applied").asBoolean())
        .map(entry -> entry.path(entry.has("remedy") ? "remedy" : "precaution").asText())
        .filter(name -> !name.isEmpty() && !(name.equals("split") && splitVertices().isEmpty()))
        .collect(Collectors.toSet());
  }

  /** By vertex, what the hook decided before the job: its remedies and passes, or its refusal. */
  public Map<String, String> decisions() {
    return audit.stream()
        .filter(entry -> entry.path("event").asText().equals("decided"))
        .collect(
            Collectors.toMap(
                entry -> entry.get("vertex").asText(),
                entry -> entry.has("changes") ? entry.get("changes").toString() : "none",
                (one, other) -> one + other));
  }

  public boolean metAFault() {
    return audit.stream().anyMatch(entry -> entry.path("event").asText().equals("fault"));
  }

  public String text() {
    return String.join("\n", rows);
  }

  /** The lines that the hook printed for the user. */
  public List<String> messages() {
    return console.lines().filter(line -> line.startsWith("Unskew: ")).toList();
  }

  /** The vertices of the joins that the hook says it changed. */
  public List<String> changedVertices() {
    return CHANGED.matcher(console).results().map(match -> match.group(1)).toList();
  }

  /** The vertices whose heavy partitions the hook says were split. */
  public List<String> splitVertices() {
    return audit.stream()
        .filter(entry -> entry.path("remedy").asText().equals("split"))
        .map(entry -> entry.get("vertex").asText())
        .toList();
  }

  /** Whether the first changed join's own tasks sent rows on, or wrote some. */
  public boolean reducersEmittedRows() {
    return tasks.stream()
        .filter(task -> task.vertex().equals(changedVertices().get(0)))
        .flatMap(task -> task.counters().entrySet().stream())
        .anyMatch(
            counter ->
                counter.getKey().matches(".*RECORDS_OUT_(INTERMEDIATE|\\d).*")
                    && counter.getValue() > 0);
  }

  public List<Long> loads(String vertex) {
    return TaskHistory.loads(tasks, vertex);
  }

  /** The distinct counters of the DAG that has the most. Tez fails one that has too many. */
  public Set<String> counterNames() {
    Map<String, Set<String>> byDag = new HashMap<>();
    tasks.forEach(
        task ->
            byDag
                .computeIfAbsent(task.dag(), dag -> new TreeSet<>())
                .addAll(task.counters().keySet()));
    return byDag.values().stream().max(Comparator.comparingInt(Set::size)).orElse(Set.of());
  }

  /** The sum of one of the hook's task counters. */
  public long counter(String name) {
    return tasks.stream().mapToLong(task -> task.counters().getOrDefault(name, 0L)).sum();
  }
}
