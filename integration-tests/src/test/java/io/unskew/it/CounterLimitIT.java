package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.HiveSession;
import io.unskew.it.faults.CounterHog;
import io.unskew.verdict.Refusal;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Tez fails a DAG that has over 120 counters, unless an admin has raised that. */
class CounterLimitIT {
  private static final int LIMIT = 120;
  private static final String PER_EDGE = "tez.task.generate.counters.per.io=true";

  private final TestHive hive = Shop.open().withBuiltIn("hog", CounterHog.class);

  private static String totalsWith(int furtherCounters) {
    return "SELECT p.category, sum(o.amount) FROM orders o JOIN products p ON o.product = p.product"
        + " WHERE hog(o.id, %d) GROUP BY p.category".formatted(furtherCounters);
  }

  /** The tasks do not show the few counters of the application master, so this tries. */
  private String queryWithNoCounterToSpare() {
    int tooMany = LIMIT + 1 - hive.run(totalsWith(0), "unskew.mode=off").counterNames().size();
    assertThat(failsOnStockHive(totalsWith(tooMany))).isTrue();
    while (failsOnStockHive(totalsWith(tooMany - 1))) {
      tooMany--;
    }
    return totalsWith(tooMany - 1);
  }

  private boolean failsOnStockHive(String sql) {
    try {
      hive.run(sql, "unskew.mode=off");
      return false;
    } catch (IllegalStateException failure) {
      assertThat(failure).hasMessageContaining("Too many counters");
      return true;
    }
  }

  @Test
  @Tag("long")
  void aQueryWithNoCounterToSpareStillRuns() {
    String sql = queryWithNoCounterToSpare();

    for (String remedy : List.of("salt", "bypass")) {
      for (String hashJoin : List.of("true", "false")) {
        assertThat(hive.query(sql, "unskew.remedy=" + remedy, "unskew.hash.join=" + hashJoin))
            .isChangedBy(remedy)
            .isEvenedOut();
      }
    }
  }

  @Test
  @Gives(Refusal.COUNTER_LIMIT)
  void noEdgeIsAddedWhereEdgesHaveCountersOfTheirOwn() {
    try (HiveSession session = hive.embedded().openSession("hive", TestHive.settings(PER_EDGE))) {
      Outcome stock = Outcome.of(hive.embedded(), session, Shop.JOIN, Map.of("unskew.mode", "off"));
      Outcome hooked =
          Outcome.of(hive.embedded(), session, Shop.JOIN, Map.of("unskew.remedy", "bypass"));

      assertThat(stock.counterNames()).anyMatch(name -> name.startsWith("TaskCounter_"));
      assertThat(new Comparison(stock, hooked))
          .runsAHashJoin()
          .says("no bypass, because " + Refusal.COUNTER_LIMIT.reason());
    }
  }

  @Test
  void aRaisedLimitLeavesRoomForTheEdges() {
    assertThat(hive.explain(Shop.JOIN, "unskew.remedy=bypass", PER_EDGE, "tez.counters.max=10000"))
        .contains(" by bypass");
  }
}
