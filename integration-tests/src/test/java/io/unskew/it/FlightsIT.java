package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskHistory;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real data, with no hint and no column statistics. */
class FlightsIT {
  private static final String SIXTEEN = "mapreduce.job.reduces=16";

  private final TestHive hive = Flights.open();

  @Test
  void spreadsTheThreeAirportsOfNewYork() {
    String sql =
        "SELECT f.month, f.day, f.flight, a.name FROM flights f JOIN airports a ON f.origin = a.faa";
    Comparison origins = hive.query(sql, SIXTEEN);

    assertThat(origins).isBalancedWithin(1.05);
    assertThat(TaskHistory.imbalance(origins.stock().loads("Reducer 2"))).isGreaterThan(5);
    // Both scans, and the join.
    assertThat(hive.explain(sql, SIXTEEN).split("Execution mode: vectorized")).hasSize(4);
  }

  @Test
  void evensOutDestinationsThatCollide() {
    assertThat(
            hive.query(
                "SELECT f.flight, f.dest, a.name FROM flights f LEFT JOIN airports a ON f.dest = a.faa",
                SIXTEEN))
        .isBalancedWithin(1.1);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(
      strings = {
        "makers",
        "(SELECT manufacturer, count(*) AS fleet FROM planes_csv GROUP BY manufacturer)"
      })
  void findsAKeyThatComesFromATextTableWithAHeader(String makers) {
    String sql =
        "SELECT f.month, f.day, f.flight, p.model, m.fleet FROM flights f LEFT JOIN planes_csv p ON f.tailnum = p.tailnum"
            + " LEFT JOIN %s m ON p.manufacturer = m.manufacturer".formatted(makers);
    Comparison byMaker = hive.query(sql, SIXTEEN);

    assertThat(
            TaskHistory.imbalance(byMaker.stock().loads(byMaker.hooked().changedVertices().get(0))))
        .isGreaterThan(3.5);
    assertThat(byMaker).isBalancedWithin(1.1).says("planes_csv: a sample of 3,322 rows");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"f.month, f.day, f.flight, p.model, m.fleet", "count(*), sum(m.fleet)"})
  void findsAKeyThatComesFromAnEarlierJoin(String columns) {
    String sql =
        "SELECT "
            + columns
            + " FROM flights f LEFT JOIN planes p ON f.tailnum = p.tailnum LEFT JOIN makers m ON p.manufacturer = m.manufacturer";
    assertThat(hive.query(sql, SIXTEEN))
        .isBalancedWithin(1.1)
        .says("Reducer 3, flights JOIN makers on");
  }
}
