package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sources other than the sample, each on its own: the probe gets no time to read files. */
class CheapEvidenceIT {
  private static final String NO_SAMPLE = "unskew.probe.timeout.ms=0";

  private final TestHive hive = Shop.open();

  @Test
  void nullCountsSettleNullSkewForThePartitionsRead() {
    hive.once(
        "visits",
        "CREATE TABLE visits (id INT, customer INT) PARTITIONED BY (day STRING) STORED AS ORC",
        "INSERT INTO visits SELECT id, IF(day = '2026-06-01' AND id % 2 = 0, NULL, id), day FROM orders",
        "ANALYZE TABLE visits COMPUTE STATISTICS FOR COLUMNS");
    String sql =
        "SELECT v.id, c.name FROM visits v LEFT JOIN customers c ON v.customer = c.customer WHERE v.day ";

    assertThat(hive.query(sql + "= '2026-06-01'", NO_SAMPLE))
        .isBalancedWithin(1.1)
        .says("column statistics");
    assertThat(hive.query(sql + "> '2026-06-01'", NO_SAMPLE)).isUntouched();
  }

  @Test
  void fewDistinctIntegersAreCountedThrough() {
    hive.once(
        "shifts",
        "CREATE TABLE shifts STORED AS ORC AS SELECT n, n % 3 AS shift FROM numbers",
        "ANALYZE TABLE shifts COMPUTE STATISTICS FOR COLUMNS");
    assertThat(
            hive.query(
                "SELECT a.n, s.shift FROM shifts a JOIN slots s ON a.shift = s.slot", NO_SAMPLE))
        .isBalancedWithin(1.1)
        .says("column statistics");
  }

  @Test
  void aHistogramNamesAHotNumber() {

    hive.execute(
        "CREATE TABLE measured STORED AS ORC AS SELECT id, IF(id % 5 < 2, 7, id) AS product_no FROM orders");
    hive.run("ANALYZE TABLE measured COMPUTE STATISTICS FOR COLUMNS", "hive.stats.kll.enable=true");

    assertThat(
            hive.query(
                "SELECT m.id, p.weight FROM measured m JOIN products p ON m.product_no = p.product_no",
                NO_SAMPLE))
        .isBalancedWithin(1.1)
        .says("column statistics");
  }

  @Test
  void skewedByNamesTheKeyUnlessTheSampleKnowsBetter() {
    hive.once(
        "declared",
        "CREATE TABLE declared (id INT, product STRING) SKEWED BY (product) ON ('best-seller') STORED AS ORC",
        "INSERT INTO declared SELECT id, product FROM orders");
    String sql = "SELECT o.id, p.category FROM declared o JOIN products p ON o.product = p.product";

    assertThat(hive.query(sql, NO_SAMPLE)).isBalancedWithin(1.1).says("SKEWED BY");
    assertThat(hive.query(sql + " WHERE o.id % 5 >= 2")).isLeftAloneBecause(Refusal.EVEN);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT o.id, s.shift FROM orders o LEFT JOIN slots s ON substr(o.product, 2) = s.slot",
        "SELECT o.id, s.shift FROM orders o LEFT JOIN customers c ON o.slot = c.customer LEFT JOIN slots s ON c.customer + 1 = s.slot"
      })
  void thePlanShowsWhereAKeyCanBecomeNull(String sql) {
    assertThat(hive.query(sql, NO_SAMPLE))
        .isBalancedWithin(1.15)
        .says("the plan, in which the key can become NULL")
        .copiesNoRows();
  }

  @Test
  void aHintNamesTheKey() {
    Comparison hinted =
        hive.query("/* SKEWJOIN(o(product)(('best-seller'))) */ " + Shop.JOIN, NO_SAMPLE);

    assertThat(hinted).isBalancedWithin(1.1).says("a hint's keys");
    assertThat(hinted.hooked().console()).doesNotContain("best-seller");
  }

  @Test
  void aHintWithoutKeysOpensTheSizeGate() {
    assertThat(hive.query(Shop.JOIN + " /* skewjoin(O) */", "unskew.min.rows=1000000"))
        .isBalancedWithin(1.1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SKEWJOIN(o(product)(('x')) | a closing bracket is missing",
        "SKEWJOIN(o(product)(('x', 'y'))) | a key does not have one value for each column",
        "SKEWJOIN(nobody) | no shuffle join has its table as an input",
        "SKEWJOIN(o(id)((1))) | no shuffle join has a key made of its table's columns"
      })
  void aBadHintIsReportedAndTheQueryRuns(String hint, String problem) {
    assertThat(hive.query("/* " + hint + " */ " + Shop.JOIN))
        .isEvenedOut()
        .says("SKEWJOIN hint 1 is ignored: " + problem);
  }
}
