package io.unskew.it.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.TestHive;
import io.unskew.it.faults.Saboteur;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** Runs generated {@link Step}s with the hook and without, and counts what each remedy did. */
public final class StepsDifferential {
  private static final String VERSION = System.getProperty("hive.version", "4.0");
  private static final String RERUN = "after a rerun";
  private static final String WRITTEN = "into a table";
  private static final String COMPLEX = "with complex columns";

  private final TestHive hive = Clicks.open().withBuiltIn("sabotage", Saboteur.class);
  private final Map<String, Integer> tally = new TreeMap<>();
  private final List<String> failures = new ArrayList<>();

  public StepsDifferential check(LongStream seeds) {
    for (long seed : seeds.toArray()) {
      World world = new World(seed);
      hive.once(
          world.database,
          world.statements().stream().filter(StepsDifferential::runsHere).toArray(String[]::new));
      hive.once(world.database + " facts", world.facts().toArray(String[]::new));
      check(seed, world, new Step(seed, world, world.keyValues("a", hive)));
    }
    System.out.println("Differential test of steps: " + tally);
    assertThat(failures).isEmpty();
    assertThat(tally).containsKeys(Step.KINDS.toArray(String[]::new));
    return this;
  }

  /** It takes a few steps of each kind to draw all of these. */
  public void hasDrawnRerunsWritesAndComplexColumns() {
    assertThat(tally).containsKeys(RERUN, WRITTEN, COMPLEX);
  }

  /** The embedded metastores of Hive 4.1 and later cannot keep column statistics. */
  private static boolean runsHere(String sql) {
    return !sql.startsWith("ANALYZE") || VERSION.compareTo("4.1") < 0;
  }

  private void check(long seed, World world, Step step) {
    Outcome stock;
    try {
      Saboteur.arm(() -> {});
      stock = run(step, "unskew.mode=off");
    } catch (IllegalStateException unsupportedByHive) {
      tally.merge("fails on stock Hive", 1, Integer::sum);
      // Hive 3's local Tez can lose its only slot to a failed job. Another queue gets a new
      // session.
      hive.run("SELECT max(shift) FROM slots", "tez.queue.name=afresh");
      return;
    }
    for (Reducing way : Reducing.values()) {
      String problem = problemOf(step, stock, way);
      if (!problem.isEmpty()) {
        failures.add(
            "-- Seed %d: %s%n%s;%n%s;%n%s%n%s"
                .formatted(
                    seed,
                    problem,
                    String.join(";\n", world.statements()),
                    String.join(";\n", world.facts()),
                    way.script(),
                    step.script()));
      }
    }
  }

  private String problemOf(Step step, Outcome stock, Reducing way) {
    Outcome hooked;
    try {
      // Hive 3's Tez waits half a minute before it believes in a loss.
      boolean hadEnough = VERSION.startsWith("3") && tally.containsKey(RERUN);
      Saboteur.arm(hive.embedded(), "Map 1", hadEnough ? 0 : 1);
      hooked = way.run(hive, setting -> run(step, "unskew.report.all=true", setting));
    } catch (IllegalStateException e) {
      return "it fails: " + e.getMessage();
    }
    count(step, stock, hooked);
    Comparison comparison = new Comparison(stock, hooked);
    if (hooked.metAFault()) {
      return "the hook met a fault: " + hooked.messages();
    }
    if (way.ordinal() == 0 && step.setUp.isEmpty()) {
      Outcome advised =
          way.run(
              hive,
              setting ->
                  hive.run(
                      "EXPLAIN " + step.sql,
                      TestHive.with(step.settings, setting, "unskew.mode=advise")));
      if (!advised.decisions().equals(hooked.decisions())) {
        return "it is advised " + advised.decisions() + " and gets " + hooked.decisions();
      }
    }
    return comparison.difference().isEmpty()
        ? ""
        : "surplus rows "
            + comparison.difference().entrySet().stream().limit(5).toList()
            + " after "
            + hooked.messages();
  }

  private Outcome run(Step step, String... more) {
    step.setUp.forEach(hive::run);
    Outcome outcome = hive.run(step.sql, TestHive.with(step.settings, more));
    return step.setUp.isEmpty()
        ? outcome
        : outcome.withRows(hive.run("SELECT * FROM drawn").rows());
  }

  private static boolean fired(String remedy, Outcome stock, Outcome hooked) {
    if (remedy.matches("split|write")) {
      return !hooked.splitVertices().isEmpty();
    }
    long handled =
        remedy.equals("aggregation")
            ? shuffledRows(stock) - shuffledRows(hooked)
            : hooked.counter("ROWS_SPREAD")
                + hooked.counter("ROWS_DROPPED")
                + hooked.counter("ROWS_BYPASSED");
    return handled > 0
        && hooked.audit().stream().anyMatch(entry -> entry.path("remedy").asText().equals(remedy));
  }

  private static long shuffledRows(Outcome outcome) {
    return outcome.loads("Reducer 2").stream().mapToLong(Long::longValue).sum();
  }

  private void count(Step step, Outcome stock, Outcome hooked) {
    boolean fired = fired(step.remedy, stock, hooked);
    tally.merge(fired ? step.kind : "no " + step.kind, 1, Integer::sum);
    if (fired && hooked.tasks().stream().anyMatch(task -> !task.attempt().endsWith("_0"))) {
      tally.merge(RERUN, 1, Integer::sum);
    }
    if (fired && !step.setUp.isEmpty()) {
      tally.merge(WRITTEN, 1, Integer::sum);
    }
    if (fired && step.carriesComplexColumns()) {
      tally.merge(COMPLEX, 1, Integer::sum);
    }
  }
}
