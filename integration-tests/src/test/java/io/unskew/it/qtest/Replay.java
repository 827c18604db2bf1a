package io.unskew.it.qtest;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.embedded.HiveSession;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.qtest.QueryFile.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Runs one file without the hook, and each of its statements again with every remedy that changes
 * its plan. A write needs its table as it was, so for those the whole file is run again.
 */
final class Replay {
  private static final List<String> FOR_JOINS =
      List.of("unskew.remedy=split", "unskew.remedy=salt", "unskew.remedy=bypass");

  /**
   * No setting forces the other remedies, but so few rows are skewed on some number of reducers.
   */
  private static final List<String> FOR_OTHERS =
      List.of("mapreduce.job.reduces=3", "mapreduce.job.reduces=2", "mapreduce.job.reduces=7");

  private static final String OFF = "unskew.mode=off";
  private static final String REDUCERS = "mapreduce.job.reduces=";

  private final QueryFile file;
  private final Warehouse warehouse;
  private final Map<String, Integer> tally;
  private final Map<Statement, String> problems = new LinkedHashMap<>();

  /** What each write that a remedy changes left in its tables, on stock Hive. */
  private final Map<Statement, Outcome> written = new HashMap<>();

  private final Map<String, Set<Statement>> writesByRemedy = new HashMap<>();

  Replay(QueryFile file, Warehouse warehouse, Map<String, Integer> tally) {
    this.file = file;
    this.warehouse = warehouse;
    this.tally = tally;
  }

  /** The statements that fail or give other rows with the hook, each with what went wrong. */
  Map<Statement, String> problems() {
    try (HiveSession session = warehouse.openFor(file)) {
      file.statements().forEach(statement -> runFirst(session, statement));
    }
    writesByRemedy.forEach(
        (remedy, writes) -> {
          Map<Statement, Result> hooked = runAgain(writes, remedy);
          writes.forEach(
              write ->
                  judge(
                      write,
                      remedy,
                      written.get(write),
                      hooked.get(write),
                      reducers -> runAgain(Set.of(write), OFF, reducers).get(write)));
        });
    return problems;
  }

  private void runFirst(HiveSession session, Statement statement) {
    if (!statement.isWorthComparing()) {
      warehouse.run(session, statement, OFF);
      return;
    }
    count("statements");
    List<String> remedies = remediesThatChange(session, statement);
    if (remedies.isEmpty()) {

      if (!statement.onlyReads()) {
        warehouse.run(session, statement, OFF);
      }
      return;
    }
    Optional<Outcome> stock = rowsAfter(session, statement, OFF).outcome();
    if (stock.isEmpty()) {
      count("statements that fail on stock Hive");
      return;
    }
    count(
        stock.get().rows().isEmpty() ? "statements compared, with no rows" : "statements compared");
    for (String remedy : remedies) {
      if (statement.onlyReads()) {
        judge(
            statement,
            remedy,
            stock.get(),
            warehouse.run(session, statement, remedy),
            reducers -> warehouse.run(session, statement, OFF, reducers));
      } else {
        written.put(statement, stock.get());
        writesByRemedy.computeIfAbsent(remedy, first -> new HashSet<>()).add(statement);
      }
    }
  }

  /**
   * The settings that change its plan. Of two that change it alike, only the first is worth a run.
   */
  private List<String> remediesThatChange(HiveSession session, Statement statement) {
    Map<Set<String>, String> byChanges = new LinkedHashMap<>();
    List<JsonNode> verdicts = List.of();
    for (String remedy : FOR_JOINS) {
      verdicts = explain(session, statement, remedy, byChanges);
      // There is a bypass only where the salt has found a hot key.
      if (verdicts.stream()
          .filter(Replay::isOnAJoin)
          .allMatch(join -> remedy.endsWith("salt") && join.path("hot_shares").isEmpty())) {
        break;
      }
    }
    for (String reducers : FOR_OTHERS) {
      if (verdicts.stream().anyMatch(Replay::isOnAJoin)
          || verdicts.stream().noneMatch(verdict -> verdict.has("before"))
          || verdicts.stream().anyMatch(verdict -> verdict.has("remedy"))) {
        break;
      }
      verdicts = explain(session, statement, reducers, byChanges);
    }
    return List.copyOf(byChanges.values());
  }

  private static boolean isOnAJoin(JsonNode verdict) {
    return verdict.path("step").asText().equals("join");
  }

  /** Returns the verdicts, and notes the setting under the changes that it makes. */
  private List<JsonNode> explain(
      HiveSession session,
      Statement statement,
      String setting,
      Map<Set<String>, String> byChanges) {
    Statement explain =
        new Statement(statement.line(), "EXPLAIN " + statement.sql(), statement.settings());
    Result explained = warehouse.run(session, explain, setting);
    if (explained.outcome().isEmpty()) {
      if (warehouse.run(session, explain, OFF).outcome().isPresent()) {
        problems.put(statement, "with " + setting + " its EXPLAIN fails: " + explained.failure());
      }
      count("statements that do not compile");
      return List.of();
    }
    List<JsonNode> verdicts = explained.outcome().get().audit();
    Set<String> changes = new TreeSet<>();
    verdicts.forEach(
        verdict ->
            changesIn(verdict).forEach(change -> changes.add(verdict.path("vertex") + change)));
    if (!changes.isEmpty()) {
      byChanges.putIfAbsent(changes, setting);
    }
    return verdicts;
  }

  private static List<String> changesIn(JsonNode verdict) {
    List<String> changes = new ArrayList<>();
    verdict
        .path("changes")
        .forEach(
            change ->
                changes.add(
                    change.asText()
                        + (change.equals(verdict.get("precaution")) ? " as a precaution" : "")));
    return changes;
  }

  private Map<Statement, Result> runAgain(Set<Statement> writes, String... settings) {
    Map<Statement, Result> results = new HashMap<>();
    try (HiveSession session = warehouse.openFor(file)) {
      for (Statement statement : file.statements()) {
        if (writes.contains(statement)) {
          results.put(statement, rowsAfter(session, statement, settings));
        } else if (!statement.onlyReads() && results.size() < writes.size()) {
          warehouse.run(session, statement, OFF);
        }
      }
    }
    return results;
  }

  /** For a write, the rows of its tables. */
  private Result rowsAfter(HiveSession session, Statement statement, String... settings) {
    Result result = warehouse.run(session, statement, settings);
    if (statement.onlyReads() || result.outcome().isEmpty()) {
      return result;
    }
    List<String> rows = new ArrayList<>();
    for (String table : statement.targets()) {
      Result read =
          warehouse.run(
              session,
              new Statement(statement.line(), "SELECT * FROM " + table, statement.settings()),
              OFF,
              "hive.fetch.task.conversion=more",
              "hive.mapred.mode=nonstrict");
      if (read.outcome().isEmpty()) {
        return read;
      }
      read.outcome().get().rows().forEach(row -> rows.add(table + ": " + row));
    }
    return new Result(result.outcome().map(outcome -> outcome.withRows(rows)), "");
  }

  private void judge(
      Statement statement,
      String remedy,
      Outcome stock,
      Result hooked,
      Function<String, Result> onStockHive) {
    count("comparisons");
    if (hooked.outcome().isEmpty()) {
      problems.put(statement, "with " + remedy + " it fails: " + hooked.failure());
      return;
    }
    Outcome outcome = hooked.outcome().get();
    outcome.audit().stream()
        .flatMap(verdict -> changesIn(verdict).stream())
        .distinct()
        .forEach(change -> count("comparisons with " + change));
    if (outcome.counter("FILES_STITCHED") > 0) {
      count("comparisons in which files were stitched");
    }
    Map<String, Long> difference = new Comparison(stock, outcome).difference();
    if (difference.isEmpty()) {
      return;
    }
    if (Stream.of(REDUCERS + 1, remedy)
        .filter(setting -> setting.startsWith(REDUCERS))
        .flatMap(reducers -> onStockHive.apply(reducers).outcome().stream())
        .anyMatch(other -> !new Comparison(stock, other).difference().isEmpty())) {
      count("differences where stock Hive differs from itself");
    } else {
      problems.put(
          statement,
          "with %s it has the surplus rows %s after %s"
              .formatted(
                  remedy, difference.entrySet().stream().limit(4).toList(), outcome.messages()));
    }
  }

  private void count(String what) {
    tally.merge(what, 1, Integer::sum);
  }
}
