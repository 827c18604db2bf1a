package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Hive already does well stays as it is. */
class HivesOwnOptimizationsIT {
  private final TestHive hive = Shop.open();

  @Test
  void aMapJoinIsNotEvenLookedAt() {
    Comparison mapJoin = hive.query(Shop.JOIN, "hive.auto.convert.join=true");

    assertThat(mapJoin).isUntouched();
    assertThat(mapJoin.hooked().messages()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"200000, CUSTOM_EDGE", "1, Dummy Store"})
  void bucketJoinsStay(int memory, String sign) {
    createBuckets();
    String sql =
        "SELECT o.id, p.weight FROM order_buckets o JOIN product_buckets p ON o.product = p.product";
    String[] settings = {
      "hive.auto.convert.join=true",
      "hive.auto.convert.join.noconditionaltask.size=" + memory,
      "mapreduce.job.reduces=-1"
    };

    assertThat(hive.explain(sql, settings)).contains(sign);
    assertThat(hive.query(sql, settings)).isUntouched();
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void bucketPruningStays(String remedy) {
    createBuckets();
    String sql =
        "SELECT o.id, p.weight FROM order_buckets o JOIN products p ON o.product_no = p.product_no WHERE o.product = 'best-seller'";
    String[] settings = {
      "hive.tez.bucket.pruning=true", "hive.optimize.index.filter=true", "unskew.remedy=" + remedy
    };

    assertThat(hive.run("EXPLAIN EXTENDED " + sql, settings).text()).contains("buckets included");
    assertThat(hive.query(sql, settings)).isEvenedOut();
  }

  private void createBuckets() {
    String buckets = " CLUSTERED BY (product) SORTED BY (product) INTO 4 BUCKETS STORED AS ORC";
    hive.once(
        "order buckets",
        "CREATE TABLE order_buckets (id INT, product STRING, product_no INT)" + buckets,
        "CREATE TABLE product_buckets (product STRING, weight INT)" + buckets,
        "INSERT INTO order_buckets SELECT id, product, product_no FROM orders",
        "INSERT INTO product_buckets SELECT product, weight FROM products");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void dynamicPartitionPruningStays(String remedy) {
    hive.once(
        "sales",
        "CREATE TABLE sales (id INT) PARTITIONED BY (shift INT) STORED AS ORC",
        "INSERT INTO sales SELECT n, n % 4 FROM numbers");
    String sql =
        "SELECT a.id, s.slot FROM sales a JOIN slots s ON a.shift = s.shift WHERE s.slot < 2";

    assertThat(hive.explain(sql, "unskew.remedy=" + remedy))
        .contains("Dynamic Partitioning Event Operator");
    Comparison pruned = hive.query(sql, "unskew.remedy=" + remedy);
    assertThat(pruned).isEvenedOut().says("by " + remedy);
    assertThat(
            pruned.hooked().counter("ROWS_SPREAD") + pruned.hooked().counter("ROWS_BYPASSED") + 2)
        .as("rows that reach the join, with the two slots")
        .isEqualTo(pruned.stock().loads("Reducer 2").stream().mapToLong(Long::longValue).sum());
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void semijoinReductionStays(String remedy) {
    String sql = Shop.JOIN + " WHERE p.weight < 6";
    String[] settings = {
      "hive.tez.bigtable.minsize.semijoin.reduction=1",
      "hive.tez.dynamic.semijoin.reduction.threshold=-1000",
      "unskew.remedy=" + remedy
    };

    assertThat(hive.explain(sql, settings)).contains("in_bloom_filter");
    assertThat(hive.query(sql, settings)).isEvenedOut().says("by " + remedy);
  }

  @Test
  void theResultsCacheAndMaterializedViewsStay() {
    String[] transactions = WritesIT.TRANSACTIONS;
    for (String table : List.of("orders", "products")) {
      hive.run(
          "CREATE TABLE acid_%1$s LIKE %1$s STORED AS ORC TBLPROPERTIES ('transactional'='true')"
              .formatted(table),
          transactions);
      hive.run("INSERT INTO acid_%1$s SELECT * FROM %1$s".formatted(table), transactions);
    }
    String sql =
        "SELECT p.category, sum(o.amount) AS total FROM acid_orders o JOIN acid_products p ON o.product = p.product GROUP BY p.category";
    Outcome stock = hive.run(sql, TestHive.with(transactions, "unskew.mode=off"));
    String[] caching =
        TestHive.with(
            transactions, "hive.query.results.cache.enabled=true", "unskew.remedy=bypass");

    assertThat(new Comparison(stock, hive.run(sql, caching))).isEvenedOut();
    Outcome cached = hive.run(sql, caching);
    assertThat(cached.tasks()).isEmpty();
    assertThat(new Comparison(stock, cached)).returnsTheSameRowsAsStockHive();

    assertThat(
            hive.run("CREATE MATERIALIZED VIEW takings AS " + sql, transactions).changedVertices())
        .isNotEmpty();
    assertThat(hive.explain(sql, transactions)).contains("default.takings");
    assertThat(new Comparison(stock, hive.run(sql, transactions))).returnsTheSameRowsAsStockHive();
    hive.run("DROP MATERIALIZED VIEW takings", transactions);
  }
}
