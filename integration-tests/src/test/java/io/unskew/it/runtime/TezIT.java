package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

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
  void writesATableWhileTezMayMergeReducers(String remedy) {
    assertThat(
            hive()
                .write(
                    List.of("DROP TABLE IF EXISTS sold"),
                    "CREATE TABLE sold STORED AS ORC AS " + Shop.JOIN,
                    "SELECT * FROM sold",
                    "unskew.remedy=" + remedy,
                    "mapreduce.job.reduces=-1",
                    "hive.tez.auto.reducer.parallelism=true",
                    "hive.exec.reducers.bytes.per.reducer=20000",
                    "hive.exec.reducers.max=8"))
        .says("evened out by " + remedy)
        .isEvenedOut();
  }

  @Tag("long")
  @Test
  void readsThePartitionsAndStatisticsOfThisMetastore() {
    hive()
        .execute(
            "CREATE TABLE daily (id INT, customer INT) PARTITIONED BY (day STRING) STORED AS ORC",
            "INSERT INTO daily PARTITION (day) SELECT id, customer, day FROM orders",
            // One at a time: from 4.1 on, a batch needs more of a schema than the embedded one has.
            "ANALYZE TABLE daily PARTITION (day = '2026-06-02') COMPUTE STATISTICS FOR COLUMNS",
            "ANALYZE TABLE daily PARTITION (day = '2026-06-03') COMPUTE STATISTICS FOR COLUMNS");
    String sql =
        "SELECT d.id, s.shift FROM daily d LEFT JOIN slots s ON d.customer = s.slot WHERE d.day > '2026-06-01'";
    assertThat(hive().query(sql)).isBalancedWithin(1.3);
    assertThat(hive().query(sql, "unskew.probe.timeout.ms=0")).says("statistics").isEvenedOut();
  }
}
