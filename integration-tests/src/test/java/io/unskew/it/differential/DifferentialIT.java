package io.unskew.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Generated queries must return the same rows with the hook as without, whatever it believes of
 * their keys. {@code -Ddifferential.seed} and {@code -Ddifferential.queries} choose other runs.
 */
@Tag("long")
class DifferentialIT {
  private static final String HOT_KEYS = "unskew.admin.max.hot.keys";

  private static final String BOTH_PATHS = "with a bypass that left the reducers rows";
  private static final String SPREAD = "with a salt that spread rows";
  private static final String SPILLED = "with a hash join that spilled";
  private static final String IN_MEMORY = "with a hash join";

  private final TestHive hive = Shop.open();
  private final Map<String, Integer> tally = new TreeMap<>();

  private final List<String> failures = new ArrayList<>();

  @Test
  void generatedQueriesReturnTheSameRows() {
    long firstSeed = Long.getLong("differential.seed", 0);
    int queries = Integer.getInteger("differential.queries", 40);
    for (long seed = firstSeed; seed < firstSeed + queries; seed++) {
      World world = new World(seed);
      hive.once(world.database, world.statements().toArray(String[]::new));
      check(
          seed,
          new Trial(
              seed,
              world,
              Map.of("a", world.keyValues("a", hive), "b", world.keyValues("b", hive))));
    }
    System.out.println("Differential test: " + tally);

    assertThat(failures).isEmpty();
    assertThat(tally.get("rewritten"))
        .as("rewritten, in %s", tally)
        .isGreaterThan(queries * Reducing.values().length / 2);
    assertThat(tally).containsKeys(BOTH_PATHS, SPREAD, SPILLED, IN_MEMORY);
  }

  private void check(long seed, Trial trial) {
    if (trial.mayBroadcastAUnion()) {
      count("skipped");
      return;
    }
    Optional<Outcome> stock = onStockHive(trial);
    if (stock.isEmpty()) {
      count("fails on stock Hive");
      return;
    }
    for (Reducing way : Reducing.values()) {
      check(seed, trial, stock.get(), way);
    }
  }

  private void check(long seed, Trial trial, Outcome stock, Reducing way) {
    // In so small a table nearly every key is hot, and a bypass would leave the reducers nothing.
    String hotKeys = seed % 3 == 0 ? "4096" : "4";
    String problem;
    try {
      Outcome hooked =
          way.run(
              hive,
              setting ->
                  hive.withSiteSetting(
                      HOT_KEYS,
                      hotKeys,
                      () -> hive.run(trial.sql, TestHive.with(trial.settings, setting))));
      count(hooked.changedVertices().isEmpty() ? "left alone" : "rewritten");
      if (hooked.counter("ROWS_BYPASSED") > 0 && hooked.reducersEmittedRows()) {
        count(BOTH_PATHS);
      }
      if (hooked.counter("ROWS_SPREAD") > 0) {
        count(SPREAD);
      }
      if (hooked.statements().toString().contains("Reducers run a hash join")) {
        count(hooked.counter("ROWS_SPILLED") > 0 ? SPILLED : IN_MEMORY);
      }
      problem = problem(trial, new Comparison(stock, hooked));
    } catch (IllegalStateException e) {
      problem = "it fails: " + e.getMessage();
    }
    if (!problem.isEmpty()) {
      failures.add(
          "-- Seed %d: %s%n-- In hive-site.xml: %s=%s%n%s%n%s"
              .formatted(seed, problem, HOT_KEYS, hotKeys, way.script(), trial.script()));
      System.out.println(failures.get(failures.size() - 1));
    }
  }

  private String problem(Trial trial, Comparison comparison) {
    List<String> said = comparison.hooked().messages();
    if (comparison.hooked().metAFault()) {
      return "the hook met a fault: " + said;
    }
    if (comparison.hooked().counterNames().size() > comparison.stock().counterNames().size()) {
      return "it has more counters than on stock Hive: " + comparison.hooked().counterNames();
    }
    if (agree(trial, comparison)) {
      return "";
    }
    if (dependsOnTheReducerCount(trial, comparison.stock())) {
      count("has no one result on stock Hive");
      return "";
    }
    return "surplus rows "
        + comparison.difference().entrySet().stream().limit(5).toList()
        + " after "
        + said;
  }

  private static boolean agree(Trial trial, Comparison comparison) {
    return trial.ordered
        ? comparison.hooked().rows().equals(comparison.stock().rows())
        : comparison.difference().isEmpty();
  }

  /** Then a fault of Hive's own makes the result depend on which keys share a reducer. */
  private boolean dependsOnTheReducerCount(Trial trial, Outcome stock) {
    return Stream.of(1, 7, 23)
        .flatMap(reducers -> onStockHive(trial, "mapreduce.job.reduces=" + reducers).stream())
        .anyMatch(other -> !agree(trial, new Comparison(stock, other)));
  }

  private Optional<Outcome> onStockHive(Trial trial, String... more) {
    try {
      return Optional.of(
          hive.run(
              trial.sql, TestHive.with(TestHive.with(trial.settings, more), "unskew.mode=off")));
    } catch (IllegalStateException unsupportedByHive) {
      return Optional.empty();
    }
  }

  private void count(String outcome) {
    tally.merge(outcome, 1, Integer::sum);
  }
}
