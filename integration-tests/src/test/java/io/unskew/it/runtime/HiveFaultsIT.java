package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.hive.HiveFault;
import io.unskew.it.Clicks;
import io.unskew.it.Shop;
import io.unskew.it.TableFiles;
import io.unskew.it.TestHive;
import java.util.List;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Stock Hive has each fault on just the versions that {@link HiveFault} names. One that Hive has
 * mended need no longer be avoided.
 */
@ExtendWith(Prerequisites.class)
class HiveFaultsIT {
  private static final String ROW_MODE = "hive.vectorized.execution.enabled=false";

  private final TestHive hive =
      Clicks.open()
          .once(
              "blank_prices",
              "CREATE TABLE blank_prices STORED AS ORC AS SELECT id, CAST(NULL AS DECIMAL(30,2)) price FROM orders");

  @ParameterizedTest
  @EnumSource
  void isThereWhereItIsSaidToBe(HiveFault fault) {
    boolean shows =
        switch (fault) {
          case OUTER_JOIN_LOSES_ROWS ->
              rows("SELECT DISTINCT o.id FROM orders o FULL JOIN products p ON o.product = p.product AND p.weight > 1 WHERE o.id IS NOT NULL OR p.weight < 0")
                      .size()
                  != Shop.ORDERS;
          case OUTER_JOIN_EMITS_KEYS_IN_PIECES ->
              rows(
                          "SELECT c.member, count(c.id) FROM clicks c LEFT JOIN members m ON c.member = m.member AND c.id % 3 = 0 GROUP BY c.member",
                          Clicks.MERGED_SHUFFLES)
                      .size()
                  != rows("SELECT DISTINCT member FROM clicks").size();
          case VECTORIZED_FRAME_ENDS_EARLY ->
              differsInVectors(
                  "SELECT slot, sum(slot) OVER (PARTITION BY shift ORDER BY slot ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) FROM slots");
          case VECTORIZED_RANGE_MISPLACES_ITS_END ->
              differsInVectors(
                  "SELECT slot, count(slot) OVER (PARTITION BY shift ORDER BY slot DIV 9 / 8D) FROM slots WHERE slot < 300");
          case VECTORIZED_DECIMAL_EXTREME_MISSES_NULLS ->
              differsInVectors(
                  "SELECT id % 3, max(price + 1) FROM blank_prices WHERE id % 2 = 1 GROUP BY id % 3");
          case VECTORIZED_SINK_OMITS_BUCKET_NUMBER -> {
            hive.execute(
                "CREATE TABLE numbered (id INT) PARTITIONED BY (k INT) CLUSTERED BY (id) INTO 3 BUCKETS STORED AS ORC");
            hive.run(
                "INSERT INTO numbered PARTITION (k) SELECT id, IF(id < 0, 1, 0) FROM orders",
                "unskew.mode=off",
                "hive.optimize.sort.dynamic.partition=true");
            yield TableFiles.named("numbered", hive).files().size() != 3;
          }
        };
    assertThat(shows).isEqualTo(fault.isPresent());
  }

  private boolean differsInVectors(String sql) {
    return !rows(sql).equals(rows(sql, ROW_MODE));
  }

  private List<String> rows(String sql, String... settings) {
    return hive
        .run(sql, TestHive.with(settings, "unskew.mode=off", "hive.cbo.enable=false"))
        .rows()
        .stream()
        .sorted()
        .toList();
  }
}
