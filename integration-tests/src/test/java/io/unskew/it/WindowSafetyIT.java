package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.unskew.verdict.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows that a cut or a limit would get wrong, or make slower. */
class WindowSafetyIT {
  private static final String MOVING_SUM =
      "SELECT id, sum(id) OVER (PARTITION BY member ORDER BY id ROWS BETWEEN %d PRECEDING AND CURRENT ROW) FROM %s";

  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(id - lag(id, 1)) OVER (PARTITION BY member ORDER BY id)",
        "max(second - lag(second, 3)) OVER (PARTITION BY member ORDER BY id ROWS BETWEEN 1 PRECEDING AND CURRENT ROW)",
        "min(lead(id, 2, 0)) OVER (PARTITION BY member ORDER BY id ROWS CURRENT ROW)",
        "sum(trunc(id + 1000, IF(id % 300 = 0, -(id DIV 300 % 3), NULL))) OVER (PARTITION BY member ORDER BY id ROWS CURRENT ROW)"
      })
  void cutsNoWindowWhoseArgumentReadsOtherRows(String function) {
    assertThat(
            hive.query(
                "SELECT id, " + function + " FROM clicks WHERE id < 2000",
                "hive.vectorized.execution.enabled=false"))
        .isLeftAloneBecause(Refusal.ARGUMENT_READS_OTHER_ROWS);
  }

  @Test
  void dropsNoRowThatAnArgumentReads() {
    String window = " OVER (PARTITION BY member ORDER BY hash(md5(string(id))), id";
    assertThat(
            hive.query(
                "SELECT * FROM (SELECT id, row_number()"
                    + window
                    + ") n, sum(lead(id, 5))"
                    + window
                    + " ROWS UNBOUNDED PRECEDING) s FROM clicks) t WHERE n <= 2"))
        .isLeftAloneBecause(Refusal.ARGUMENT_READS_OTHER_ROWS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"sum", "avg"})
  void givesAllRowsOfAPartitionOneFloatingTotal(String function) {
    Outcome totals =
        hive.run(
            "SELECT channel, %s(paid / 7D + id / 3D * pow(-10, id %% 7)) OVER (PARTITION BY channel) FROM clicks"
                .formatted(function),
            with(
                Clicks.MANY_TASKS,
                "unskew.hash.join=false",
                "hive.vectorized.execution.enabled=false"));

    assertThat(totals.remedies()).containsExactly("ranges");
    assertThat(totals.rows().stream().filter(row -> row.startsWith("app")).distinct()).hasSize(1);
  }

  /**
   * A reducer that reruns may add its rows in another order, and tell later ranges another total.
   */
  @Test
  void roundsNoTotalFromRowsWhoseOrderMayDiffer() {
    String sql =
        "SELECT id, sum(%s) OVER (PARTITION BY member) FROM (SELECT id, member FROM clicks GROUP BY id, member) c";
    String rowMode = "hive.vectorized.execution.enabled=false";

    assertThat(hive.verdicts(sql.formatted("id / 7D"), rowMode))
        .contains(Refusal.ROWS_MAY_DIFFER.reason());
    assertThat(hive.verdicts(sql.formatted("id"), rowMode)).contains("by ranges");
  }

  @Test
  @Gives(Refusal.TOO_MANY_NEIGHBOURS)
  void cutsNoRangesThatItsNeighboursWouldFill() {
    assertThat(hive.query(MOVING_SUM.formatted(1000, "clicks WHERE id < 10000"), Clicks.MANY_TASKS))
        .isUntouched();
  }

  @Test
  void countsTheNeighboursInItsEstimate() {
    Comparison window = hive.query(MOVING_SUM.formatted(300, "clicks"), Clicks.MANY_TASKS);

    assertThat(window).isCuredBy("ranges");
    var verdict = window.hooked().audit().get(1);
    assertThat(verdict.at("/measured/rows").doubleValue())
        .isGreaterThan(50_000)
        .isCloseTo(verdict.at("/after/rows").doubleValue(), withinPercentage(5));
  }
}
