package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The key is found as the join sees it. */
class KeysIT {
  private final TestHive hive = Shop.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CAST(%s AS SMALLINT)",
        "9007199254740990L + %s",
        "CAST(%s / 8 AS DECIMAL(12,3))",
        "CAST(%s AS DOUBLE)",
        "CAST(%s AS FLOAT)",
        "date_add('2020-01-01', %s)",
        "CAST(from_unixtime(%s) AS TIMESTAMP)",
        "CAST(%s AS CHAR(8))",
        "CAST(%s AS VARCHAR(8))"
      })
  void findsAStoredKeyOfEachType(String value) {
    hive.execute(
        "DROP TABLE IF EXISTS typed_keys",
        "CREATE TABLE typed_keys STORED AS ORC AS SELECT id, "
            + value.formatted("product_no")
            + " AS k FROM orders");
    assertThat(
            hive.query(
                "SELECT t.id, p.weight FROM typed_keys t JOIN products p ON t.k = "
                    + value.formatted("p.product_no")))
        .isBalancedWithin(1.1);
  }

  @Test
  @Gives(Refusal.UNSTABLE_HASH)
  void findsABinaryKeyWhereHiveHashesItByItsValue() {
    String sql =
        "SELECT o.id, p.weight FROM orders o JOIN products p ON CAST(o.product AS BINARY) = CAST(p.product AS BINARY)";

    assertThat(hive.query(sql, "mapreduce.job.reduces=-1", "hive.exec.reducers.max=8"))
        .isBalancedWithin(1.1);
    assertThat(hive.explain(sql)).contains(Refusal.UNSTABLE_HASH.reason());
  }

  @Test
  void findsABooleanKey() {
    assertThat(
            hive.query(
                "SELECT o.id, s.slot FROM orders o JOIN (SELECT * FROM slots WHERE slot < 2) s ON (o.amount > 2) = (s.slot > 0)"))
        .isBalancedWithin(1.1);
  }

  @Test
  void findsTheNullThatAnImplicitCastMakes() {
    assertThat(
            hive.query(
                "SELECT o.id, s.shift FROM orders o LEFT JOIN slots s ON substr(o.product, 2) = s.slot"))
        .isBalancedWithin(1.1)
        .copiesNoRows();
  }

  @Test
  void spreadsAKeyThatTheDimensionLacks() {
    assertThat(
            hive.query(
                "SELECT o.id, c.name FROM orders o LEFT JOIN customers c ON coalesce(o.customer, -99) = c.customer"))
        .isBalancedWithin(1.1);
  }

  @Test
  void leavesACompositeKeyThatIsEvenAsAWhole() {
    assertThat(
            hive.query(
                "SELECT o.id, p.weight FROM orders o LEFT JOIN products p ON o.product = p.product AND o.slot = p.weight"))
        .isLeftAloneBecause(Refusal.EVEN);
  }

  @Test
  void leavesAKeyThatIsAlreadySaltedByHand() {
    assertThat(
            hive.query(
                "SELECT o.id, c.name FROM (SELECT id, coalesce(customer, -1 - CAST(rand() * 999 AS INT)) k FROM orders) o LEFT JOIN customers c ON o.k = c.customer"))
        .returnsTheSameRowsAsStockHive()
        .changesJoins(0)
        .says(Refusal.KEY_NOT_DETERMINISTIC.reason());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "shouting",
        "(WITH recent AS (SELECT * FROM orders WHERE amount > 2) SELECT id, upper(product) product FROM recent)",
        "(SELECT id, upper(product) product FROM orders WHERE id < 9000 UNION ALL SELECT n, concat('P', n) FROM numbers WHERE n < 2000)",
        "(SELECT DISTINCT id, upper(product) product FROM orders)",
        "(SELECT id + 0 * rank() OVER (PARTITION BY slot ORDER BY id) id, upper(product) product FROM orders)",
        "(SELECT o.id, upper(o.product) product FROM orders o JOIN slots s ON o.slot = s.slot WHERE s.shift > 0)"
      })
  void followsTheKeyThrough(String input) {
    hive.once(
        "shouting", "CREATE VIEW shouting AS SELECT id, upper(product) AS product FROM orders");
    assertThat(
            hive.query(
                "SELECT i.id, p.category FROM "
                    + input
                    + " i JOIN products p ON i.product = upper(p.product)"))
        .isBalancedWithin(1.15);
  }

  @Test
  void followsAKeyThroughAFunctionThatCannotPrintItsCopy() {
    assertThat(
            hive.query(
                "SELECT TIMESTAMP '2020-01-01 00:00:00' + INTERVAL (product_no) DAY, count(DISTINCT id), count(DISTINCT amount) FROM orders GROUP BY TIMESTAMP '2020-01-01 00:00:00' + INTERVAL (product_no) DAY"))
        .returnsTheSameRowsAsStockHive()
        .says("stages");
  }

  @Test
  void followsAKeyFromTheSmallerOfTwoLargeTables() {
    String sql =
        "SELECT o.id, p.weight FROM (SELECT * FROM numbers UNION ALL SELECT n + 20000 FROM numbers) n JOIN orders o ON n.n = o.product_no JOIN products p ON o.product = p.product";
    assertThat(hive.query(sql, "hive.cbo.enable=false")).isBalancedWithin(1.15).changesJoins(2);
  }

  @Test
  void followsAKeyOutOfAMapJoin() {
    String[] onlyTheSmallestFits = {
      "hive.auto.convert.join=true", "hive.auto.convert.join.noconditionaltask.size=200000"
    };
    String sql =
        "SELECT o.id, n.n FROM orders o LEFT JOIN customers c ON o.customer = c.customer LEFT JOIN numbers n ON c.city = n.n";

    assertThat(hive.explain(sql, onlyTheSmallestFits)).contains("Map Join Operator");
    assertThat(hive.query(sql, onlyTheSmallestFits)).isBalancedWithin(1.15);
  }

  @Test
  void aChainedLoadWritesEvenFiles() throws IOException {
    // Half of the second key comes from the first join, so its misses become NULLs.
    hive.once(
        "cars",
        "CREATE TABLE cars STORED AS ORC AS SELECT n AS id, IF(n % 10 < 7, -1, n % 500) AS model, IF(n % 7 < 6, 1, n % 20) AS color FROM numbers",
        "CREATE TABLE models STORED AS ORC AS SELECT n AS model, n % 50 AS series FROM numbers WHERE n < 500",
        "CREATE TABLE colors STORED AS ORC AS SELECT n % 20 AS code, n DIV 20 AS series, concat('shade', n) AS shade FROM numbers WHERE n < 1000");
    Comparison load =
        hive.write(
            List.of(
                "DROP TABLE IF EXISTS painted",
                "CREATE TABLE painted (id INT, series INT, shade STRING) PARTITIONED BY (day STRING)"),
            "INSERT OVERWRITE TABLE painted PARTITION (day = 'today') SELECT t.id, m.series, c.shade FROM cars t"
                + " LEFT JOIN models m ON t.model = m.model LEFT JOIN colors c ON t.color = c.code AND m.series = c.series",
            "SELECT * FROM painted");

    assertThat(load).isBalancedWithin(1.15).changesJoins(2);
    try (Stream<Path> files =
        Files.list(hive.embedded().home().resolve("warehouse/painted/day=today"))) {
      List<Long> sizes =
          files
              .filter(file -> !file.toString().endsWith(".crc"))
              .map(file -> file.toFile().length())
              .sorted()
              .toList();
      assertThat(sizes)
          .hasSize(8)
          .allMatch(size -> size < 1.5 * sizes.get(4) && size > sizes.get(4) / 1.5);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "salt   | SELECT o.id, p.k FROM %s o JOIN %s p ON o.k = p.k",
        "bypass | SELECT o.id, p.k FROM %s o JOIN %s p ON o.k = p.k",
        "split  | SELECT o.id, p.k FROM %s o JOIN %s p ON o.k = p.k",
        "auto   | SELECT id, k FROM (SELECT id, k, row_number() OVER (PARTITION BY k ORDER BY id) n FROM %s o) t WHERE n = 1",
        "auto   | SELECT id, row_number() OVER (PARTITION BY k ORDER BY id) FROM %s o"
      })
  void readsAKeyWithATimeZone(String remedy, String sql) {
    String zoned =
        "(SELECT %s id, CAST(from_unixtime(product_no) AS TIMESTAMP WITH LOCAL TIME ZONE) k FROM %s)";
    Comparison query =
        hive.query(
            sql.formatted(zoned.formatted("id", "orders"), zoned.formatted("weight", "products")),
            "unskew.remedy=" + remedy,
            "hive.optimize.topnkey=false",
            "hive.limit.pushdown.memory.usage=0");

    assertThat(query)
        .returnsTheSameRowsAsStockHive()
        .says(remedy.equals("split") ? "turned out heavy" : "is cured by");
  }
}
