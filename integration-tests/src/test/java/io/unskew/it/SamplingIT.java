package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The sample finds a hot key in any table. */
class SamplingIT {
  private final TestHive hive = Shop.open();

  private static String joinOf(String table) {
    return "SELECT o.id, p.category FROM " + table + " o JOIN products p ON o.product = p.product";
  }

  @ParameterizedTest
  @CsvSource({
    "parquet, PARQUET, false",
    "text, TEXTFILE, false",
    "gzip, TEXTFILE, true",
    "avro, AVRO, false",
    "sequence, SEQUENCEFILE, false",
    "block, SEQUENCEFILE, true",
    "rc, RCFILE, false"
  })
  @Tag("long")
  void readsEachFormatAndIsNotFooledBySorting(String name, String format, boolean compressed) {
    // Of 200,000 rows in one file, the hot ones are the last 40%.
    String table = "sorted_" + name;
    hive.run(
        ("CREATE TABLE %s STORED AS %s AS SELECT n * 10 + i AS id, day, IF(n >= 12000, 'best-seller', concat('p', (n * 10 + i) %% 2003)) AS product"
                + " FROM (SELECT id AS n, day FROM orders) o LATERAL VIEW explode(array(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)) t AS i")
            .formatted(table, format),
        "hive.exec.compress.output=" + compressed,
        "mapreduce.output.fileoutputformat.compress.type=BLOCK",
        "mapreduce.output.fileoutputformat.compress.codec=org.apache.hadoop.io.compress."
            + (name.equals("gzip") ? "GzipCodec" : "DefaultCodec"));
    String sum =
        "SELECT p.category, count(*), sum(o.id) FROM %s o JOIN products p ON o.product = p.product GROUP BY p.category";

    assertThat(hive.query(sum.formatted(table)))
        .isBalancedWithin(1.1)
        .says(table + ": a sample of");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORC", "PARQUET", "TEXTFILE"})
  @Tag("long")
  void findsAKeyThatLiesAtTheSamePlaceInEveryFile(String format) {
    String table = "sorted_alike_" + format;
    // The hot rows are the last 15% of each file.
    hive.run(
        ("CREATE TABLE %s STORED AS %s AS SELECT n AS id, IF(n >= 12750, 'best-seller', concat('p', n)) AS product"
                + " FROM (SELECT n, i FROM numbers LATERAL VIEW posexplode(split(space(63), ' ')) t AS i, blank"
                + " WHERE n < 15000 DISTRIBUTE BY i SORT BY n) sorted")
            .formatted(table, format),
        "mapreduce.job.reduces=64",
        "unskew.mode=off");

    assertThat(hive.explain(joinOf(table))).containsPattern("hot keys: .*\\(1[3-8]%");
  }

  @ParameterizedTest
  @CsvSource({"v1, SNAPPY", "v2, GZIP", "v2, UNCOMPRESSED"})
  @Tag("long")
  void keepsAParquetRowsColumnsTogetherAcrossSkippedPages(String version, String codec) {
    String table = "paged_" + version + codec;
    hive.run(
        ("CREATE TABLE %s STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='%s') AS"
                + " SELECT n * 10 + i AS id, IF(i = 9, NULL, (n + i) %% 3) AS third, IF((n + i) %% 3 = 0, 'best-seller', concat('p', n * 10 + i)) AS product,"
                + " named_struct('product', IF(i < 5, 'best-seller', concat('p', n))) AS nested"
                + " FROM numbers LATERAL VIEW posexplode(split(space(9), ' ')) t AS i, blank")
            .formatted(table, codec),
        "parquet.writer.version=" + version,
        "parquet.page.size=2000",
        "parquet.dictionary.page.size=2000",
        "parquet.block.size=500000");

    assertThat(hive.query(joinOf(table) + " WHERE o.third > 0")).isLeftAloneBecause(Refusal.EVEN);
    assertThat(hive.query(joinOf(table) + " WHERE o.third = 0"))
        .says("Hot keys: 1 (9")
        .isBalancedWithin(1.1);
    assertThat(hive.explain(joinOf(table).replace("o.product", "o.nested.product")))
        .contains("reducers run:");
  }

  @Test
  @Tag("long")
  void seesTheEndOfALongParquetRowGroup() {
    hive.execute(
        "CREATE TABLE long_group STORED AS PARQUET AS SELECT i AS id, IF(n >= 16000, 'best-seller', concat('p', i)) AS product"
            + " FROM numbers LATERAL VIEW posexplode(split(space(299), ' ')) t AS i, blank");

    assertThat(hive.explain(joinOf("long_group"))).containsPattern("hot keys: .*\\((19|20|21)%");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORC", "PARQUET"})
  @Gives(Refusal.TOO_WIDE)
  void takesNoSampleThatWouldFillTheServersHeap(String format) {
    String table = "very_wide_" + format;
    hive.run(
        "CREATE TABLE %s STORED AS %s AS SELECT n AS id, concat(n, space(120000)) AS product FROM numbers WHERE n < 500"
            .formatted(table, format),
        "parquet.page.size=100000000",
        "parquet.enable.dictionary=false");
    hive.execute("INSERT INTO " + table + " VALUES (1, 'narrow')");

    assertThat(hive.explain(joinOf(table)))
        .contains("no sample, because " + Refusal.TOO_WIDE.reason());
  }

  @Test
  void readsNoParquetColumnForAKeyThatIsAPartitions() {
    hive.execute(
        "CREATE TABLE by_product (id INT, note STRING) PARTITIONED BY (product STRING) STORED AS PARQUET");
    hive.run(
        "INSERT INTO by_product PARTITION (product = 'best-seller') SELECT n, concat(n, space(3000)) FROM numbers",
        "parquet.page.size=100000000",
        "parquet.enable.dictionary=false");

    assertThat(hive.explain(joinOf("by_product"))).contains("by_product: a sample of 20,000 rows");
  }

  @Test
  void readsOnlyThePartitionsThatTheQueryDoes() {
    hive.once(
        "daily",
        "CREATE TABLE daily (id INT, product STRING) PARTITIONED BY (day DATE) STORED AS ORC",
        "INSERT INTO daily SELECT id, IF(day = '2026-06-01', product, concat('p', slot)), day FROM orders");

    assertThat(hive.query(joinOf("daily") + " WHERE o.day = '2026-06-01'")).isBalancedWithin(1.1);
    assertThat(hive.query(joinOf("daily") + " WHERE o.day > '2026-06-01'"))
        .isLeftAloneBecause(Refusal.EVEN);
    assertThat(
            hive.query(
                "SELECT o.id FROM daily o JOIN (SELECT date_add('2026-05-01', slot) d FROM slots) s ON o.day = s.d"))
        .isBalancedWithin(1.1);
  }

  @Test
  void readsABucketedTable() {
    hive.once(
        "bucketed",
        "CREATE TABLE bucketed (id INT, product STRING) CLUSTERED BY (product) INTO 5 BUCKETS STORED AS ORC",
        "INSERT INTO bucketed SELECT id, product FROM orders");
    assertThat(hive.query(joinOf("bucketed"))).isBalancedWithin(1.1);
  }

  @Test
  void readsTheSnapshotOfATransactionalTable() {
    for (String sql :
        List.of(
            "CREATE TABLE ledger (id INT, product STRING) STORED AS ORC TBLPROPERTIES ('transactional'='true')",
            "INSERT INTO ledger SELECT id, 'overwritten' FROM orders",
            "INSERT OVERWRITE TABLE ledger SELECT id, product FROM orders WHERE id < 10000",
            "INSERT INTO ledger SELECT id, product FROM orders WHERE id >= 10000",
            "DELETE FROM ledger WHERE id = 4")) {
      hive.run(sql, WritesIT.TRANSACTIONS);
    }

    assertThat(hive.query(joinOf("ledger"), WritesIT.TRANSACTIONS))
        .isBalancedWithin(1.1)
        .says("a sample of 20,000 rows");
    assertThat(hive.explain(joinOf("ledger"), WritesIT.TRANSACTIONS))
        .contains("ledger: a sample of 20,000 rows");
  }

  @Test
  void readsFilesFromBeforeAColumnWasRenamedOrAdded() {
    hive.execute(
        "CREATE TABLE evolved STORED AS ORC AS SELECT id, product AS item FROM orders",
        "ALTER TABLE evolved CHANGE item product STRING",
        "ALTER TABLE evolved ADD COLUMNS (customer INT)");

    assertThat(hive.query(joinOf("evolved"))).isBalancedWithin(1.1);
    assertThat(
            hive.query(
                "SELECT e.id, c.name FROM evolved e LEFT JOIN customers c ON e.customer = c.customer"))
        .isBalancedWithin(1.1);
  }

  @Test
  void appliesTheQuerysFilters() {
    assertThat(hive.query(Shop.JOIN + " WHERE o.id % 5 >= 2")).isLeftAloneBecause(Refusal.EVEN);
    assertThat(
            hive.query(
                "SELECT t.n, s.shift FROM numbers t JOIN slots s ON IF(t.n < 500, 0, t.n) = s.slot WHERE t.n < 1000",
                "unskew.min.rows=100"))
        .isBalancedWithin(1.15);
  }

  @Test
  void seesTodaysHotKeyNotYesterdays() {
    hive.execute(
        "CREATE TABLE changing STORED AS ORC AS SELECT id, product FROM orders",
        "ANALYZE TABLE changing COMPUTE STATISTICS FOR COLUMNS");
    assertThat(hive.query(joinOf("changing"))).isBalancedWithin(1.1);

    hive.execute(
        "INSERT OVERWRITE TABLE changing SELECT id, IF(id % 2 = 0, 'p77', concat('p', slot)) FROM orders");
    assertThat(hive.query(joinOf("changing"))).isBalancedWithin(1.1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "'numRows'='1', 'rawDataSize'='1'",
        "'numRows'='9000000000000000000', 'rawDataSize'='9'"
      })
  void absurdStatisticsHideNothing(String statistics) {
    hive.once("absurd", "CREATE TABLE absurd STORED AS ORC AS SELECT id, product FROM orders");
    hive.execute(
        "ALTER TABLE absurd UPDATE STATISTICS SET (" + statistics + ")",
        "ALTER TABLE absurd UPDATE STATISTICS FOR COLUMN product SET ('numDVs'='99999999', 'numNulls'='99999999', 'avgColLen'='1', 'maxColLen'='1')");

    assertThat(hive.query(joinOf("absurd"))).isBalancedWithin(1.1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "product | varchar(12) | varchar(20) | best-seller",
        "product | char(12) | char(20) | best-seller",
        "product | char(12) | varchar(20) | best-seller",
        "product_no | decimal(10,0) | decimal(20,2) | 7"
      })
  @Tag("long")
  void followsAKeyThatHiveWidensWithoutACast(String key, String narrow, String wide, String hot) {
    hive.execute(
        "DROP TABLE IF EXISTS narrow",
        "CREATE TABLE narrow STORED AS ORC AS SELECT id, CAST(%s AS %s) AS k FROM orders"
            .formatted(key, narrow));
    String sql =
        "SELECT n.id, w.weight FROM narrow n LEFT JOIN (SELECT CAST(%s AS %s) AS k, weight FROM products) w ON n.k = w.k"
            .formatted(key, wide);

    assertThat(hive.query(sql)).isBalancedWithin(1.1).says("narrow: a sample of 20,000 rows");
    assertThat(
            hive.query(sql + " /* SKEWJOIN(n(k)(('" + hot + "'))) */", "unskew.probe.timeout.ms=0"))
        .isBalancedWithin(1.1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT witness(product) AS k FROM orders | a user's function (witness)",
        "SELECT concat(product, rand()) AS k FROM orders | a non-deterministic function (rand)",
        "SELECT lower(max(product)) AS k FROM orders GROUP BY id | an aggregate (max)",
        "SELECT lag(product) OVER (PARTITION BY day ORDER BY id) AS k FROM orders | a window",
        "SELECT k FROM orders LATERAL VIEW stack(2, product, day) t AS k | a lateral view",
        "SELECT TRANSFORM(product) USING 'cat' AS k FROM orders | a script",
        "SELECT INPUT__FILE__NAME AS k FROM orders | a virtual column"
      })
  void namesTheOneCauseThatHidesAKey(String subquery, String cause) {
    hive.once("witness", "CREATE TEMPORARY FUNCTION witness AS '" + Witness.class.getName() + "'");

    assertThat(hive.explain("SELECT weight FROM (" + subquery + ") s JOIN products ON k = product"))
        .contains("orders: no sample, because its key comes from " + cause + ";");
  }

  @Test
  void runsNoFunctionOfTheUsersInTheServer() {
    hive.once("witness", "CREATE TEMPORARY FUNCTION witness AS '" + Witness.class.getName() + "'");
    Witness.CALLS.set(0);

    assertThat(hive.explain(Shop.JOIN + " WHERE witness(o.day) <> ''"))
        .contains("Salted Reduce Sink");
    assertThat(
            hive.explain(
                "SELECT o.id FROM orders o JOIN products p ON witness(o.product) = p.product"))
        .contains(Refusal.KEY_FROM_USERS_FUNCTION.reason());
    assertThat(
            hive.explain(
                "SELECT o.id FROM orders o JOIN products p ON reflect('"
                    + Witness.class.getName()
                    + "', 'evaluate', o.product) = p.product"))
        .contains(Refusal.KEY_FROM_OUTSIDE.reason());
    assertThat(Witness.CALLS).hasValue(0);
  }

  /** Counts its calls. */
  @SuppressWarnings("deprecation")
  public static final class Witness extends UDF {
    static final AtomicInteger CALLS = new AtomicInteger();

    public String evaluate(String value) {
      CALLS.incrementAndGet();
      return value;
    }
  }
}
