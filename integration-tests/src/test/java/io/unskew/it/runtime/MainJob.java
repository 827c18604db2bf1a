package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import org.apache.hive.common.util.HiveVersionInfo;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the jar must do on every Tez runtime. */
public abstract class MainJob {
  private static final int BEST_SELLERS = 8000;

  /** The runtime, with the {@link Shop} in it. */
  protected abstract TestHive hive();

  @Test
  void saltsAHotKey() {
    assertThat(HiveVersionInfo.getVersion()).isEqualTo(Prerequisites.hiveVersion());
    Comparison join = hive().query(Shop.JOIN, "unskew.remedy=salt");
    assertThat(join).isChangedBy("salt").isBalancedWithin(1.2);
    assertThat(join.hooked().counter("ROWS_SPREAD")).isGreaterThanOrEqualTo(BEST_SELLERS);
    assertThat(join.hooked().counter("ROWS_COPIED")).isPositive();
  }

  @Test
  void bypassesAHotKey() {
    assertThat(hive().query(Shop.JOIN, "unskew.remedy=bypass"))
        .bypassesAtLeast(BEST_SELLERS)
        .isBalancedWithin(1.2);
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void feedsTheNextVertexInRowMode(String remedy) {
    String sql =
        "SELECT p.category, count(*), sum(o.amount) FROM orders o JOIN products p ON o.product_no = p.product_no GROUP BY p.category";
    assertThat(
            hive().query(sql, "unskew.remedy=" + remedy, "hive.vectorized.execution.enabled=false"))
        .isChangedBy(remedy)
        .isBalancedWithin(1.2);
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"salt, 8", "bypass, 8", "salt, -1", "bypass, -1"})
  void spreadsNullKeysWithoutCopies(String remedy, int reducers) {
    String sql =
        "SELECT o.id, s.shift FROM orders o LEFT JOIN slots s ON IF(o.customer IS NULL, NULL, o.id) = s.slot";
    assertThat(
            hive()
                .query(
                    sql,
                    "unskew.remedy=" + remedy,
                    "mapreduce.job.reduces=" + reducers,
                    "hive.exec.reducers.max=8",
                    "hive.exec.reducers.bytes.per.reducer=2000"))
        .isChangedBy(remedy)
        .isBalancedWithin(1.2)
        .copiesNoRows();
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"salt, Salted Reduce Sink", "bypass, Hot Row Bypass"})
  void explainsThePlanThatWouldRun(String remedy, String operator) {
    assertThat(hive().explain(Shop.JOIN, "unskew.remedy=" + remedy))
        .contains(" by " + remedy, operator, "Dimension Replication")
        .doesNotContain("best-seller");
    assertThat(hive().run("EXPLAIN " + Shop.JOIN, "unskew.remedy=" + remedy).text())
        .contains(operator);
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"TEXTFILE, salt", "PARQUET, bypass"})
  void samplesOtherFormatsThanOrc(String format, String remedy) {
    String table = "orders_stored_as_" + format;
    hive().execute("CREATE TABLE " + table + " STORED AS " + format + " AS SELECT * FROM orders");
    assertThat(hive().query(Shop.JOIN.replace("orders", table), "unskew.remedy=" + remedy))
        .isChangedBy(remedy)
        .says("sample")
        .isBalancedWithin(1.2);
  }
}
