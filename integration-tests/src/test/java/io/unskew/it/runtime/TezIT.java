package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The main job on Tez in local mode. Each Hive version's module runs this same class. */
@ExtendWith(Prerequisites.class)
class TezIT extends MainJob {
  @Override
  protected TestHive hive() {
    return Shop.open();
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void spillsAHashJoin(String remedy) {
    // The other keys are all different, so that a bypass leaves them in the shuffle.
    String sql =
        "SELECT * FROM (SELECT id, IF(id % 5 < 2, product, concat('p', id)) product FROM orders) o"
            + " LEFT JOIN products p ON o.product = p.product";
    Comparison tight =
        hive()
            .withSiteSetting(
                "unskew.admin.max.hash.table.bytes",
                "5000",
                () -> hive().query(sql, "unskew.remedy=" + remedy));

    assertThat(tight).runsAHashJoin();
    assertThat(tight.hooked().counter("ROWS_SPILLED")).isPositive();
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void writesATableWhileTezMayMergeReducers(String remedy) {
    assertThat(
            hive()
                .write(
                    List.of("DROP TABLE IF EXISTS merged_sales"),
                    "CREATE TABLE merged_sales STORED AS ORC AS " + Shop.JOIN,
                    "SELECT * FROM merged_sales",
                    "unskew.remedy=" + remedy,
                    "mapreduce.job.reduces=-1",
                    "hive.tez.auto.reducer.parallelism=true",
                    "hive.merge.smallfiles.avgsize=0",
                    "hive.exec.reducers.bytes.per.reducer=20000",
                    "hive.exec.reducers.max=8"))
        .isCuredBy(remedy);
  }

  @Tag("long")
  @Test
  void samplesAPartitionedTable() {
    hive()
        .execute(
            "CREATE TABLE visits_by_day (id INT, customer INT) PARTITIONED BY (day STRING) STORED AS ORC",
            "INSERT INTO visits_by_day PARTITION (day) SELECT id, customer, day FROM orders");
    String sql =
        "SELECT v.id, s.shift FROM visits_by_day v LEFT JOIN slots s ON v.customer = s.slot WHERE v.day > '2026-06-01'";
    assertThat(hive().query(sql)).isBalancedWithin(1.3);
  }

  @Tag("long")
  @Test
  void findsNullKeysInTheStatisticsOfThisMetastore() {
    hive()
        .execute(
            "CREATE TABLE analyzed_visits STORED AS ORC AS SELECT id, customer FROM orders",
            "ANALYZE TABLE analyzed_visits COMPUTE STATISTICS FOR COLUMNS");
    String sql =
        "SELECT v.id, s.shift FROM analyzed_visits v LEFT JOIN slots s ON v.customer = s.slot";
    assertThat(hive().query(sql, "unskew.probe.timeout.ms=0")).says("statistics").isEvenedOut();
  }
}
