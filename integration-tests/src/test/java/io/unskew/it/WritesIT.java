package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Statements that write, under each remedy where it applies. */
class WritesIT {
  static final String[] TRANSACTIONS = {
    "hive.support.concurrency=true",
    "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"
  };

  private static final String FROM = " FROM orders o JOIN products p ON o.product = p.product";
  private static final String DROP = "DROP TABLE IF EXISTS target";

  private static final String NO_FILE_IS_SMALL = "hive.merge.smallfiles.avgsize=0";

  private final TestHive hive = Shop.open();

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void createsATable(String remedy) {
    assertThat(
            hive.write(
                List.of(DROP),
                "CREATE TABLE target STORED AS ORC AS " + Shop.JOIN,
                "SELECT * FROM target",
                "unskew.remedy=" + remedy,
                NO_FILE_IS_SMALL,
                "hive.merge.tezfiles=true"))
        .isBalancedWithin(1.2)
        .isCuredBy(remedy);
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void insertsIntoSeveralTablesAndDynamicPartitions(String remedy) {
    assertThat(
            hive.write(
                List.of(
                    DROP,
                    "DROP TABLE IF EXISTS totals",
                    "CREATE TABLE target (id INT) PARTITIONED BY (category STRING)",
                    "CREATE TABLE totals (id INT, category STRING)"),
                "FROM ("
                    + Shop.JOIN
                    + ") j INSERT INTO target PARTITION (category) SELECT id, category INSERT INTO totals SELECT sum(id), category GROUP BY category",
                "SELECT * FROM target UNION ALL SELECT * FROM totals",
                "unskew.remedy=" + remedy))
        .isBalancedWithin(1.2)
        .isCuredBy(remedy);
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void staysWithinTheLimitOnPartitionsForEachTask(String remedy) {
    assertThat(
            hive.write(
                List.of(DROP, "CREATE TABLE target (id INT) PARTITIONED BY (k INT)"),
                "INSERT INTO target PARTITION (k) SELECT o.id, o.k FROM (SELECT id, IF(id % 5 < 2, 0, id % 16) k FROM orders) o JOIN slots s ON o.k = s.slot",
                "SELECT * FROM target",
                "unskew.remedy=" + remedy,
                "hive.optimize.sort.dynamic.partition.threshold=-1",
                "hive.exec.max.dynamic.partitions.pernode=6"))
        .isBalancedWithin(1.1)
        .salts()
        .says("hive.exec.max.dynamic.partitions.pernode is raised to");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void writesTheSameSortedBuckets(String remedy) {
    assertThat(
            hive.write(
                List.of(
                    DROP,
                    "CREATE TABLE target (id INT, product STRING) CLUSTERED BY (product) SORTED BY (id) INTO 4 BUCKETS"),
                "INSERT INTO target SELECT o.id, p.product" + FROM,
                "SELECT INPUT__FILE__NAME, BLOCK__OFFSET__INSIDE__FILE, id FROM target WHERE id >= 0",
                "unskew.remedy=" + remedy))
        .isCuredBy(remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "salt | INSERT INTO target SELECT o.id, o.product, p.weight" + FROM,
        "salt | UPDATE target SET amount = -1 WHERE product IN (SELECT product FROM products WHERE weight < 5)",
        "bypass | DELETE FROM target WHERE product IN (SELECT product FROM products WHERE weight < 5)",
        "salt | MERGE INTO target t USING (SELECT id, IF(id % 5 < 2, -1, id) k, amount FROM orders) s ON t.id = s.k"
            + " WHEN MATCHED AND s.amount > 8 THEN DELETE WHEN MATCHED THEN UPDATE SET amount = -s.amount WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'new', 0)"
      })
  @Tag("long")
  void changesATransactionalTable(String remedy, String sql) {
    List<String> setUp =
        List.of(
            DROP,
            "CREATE TABLE target STORED AS ORC TBLPROPERTIES ('transactional'='true') AS SELECT id, product, amount FROM orders");
    try {
      Comparison change =
          hive.write(
              setUp,
              sql,
              "SELECT * FROM target",
              TestHive.with(TRANSACTIONS, "unskew.remedy=bypass"));
      assertThat(change).isBalancedWithin(1.2).isCuredBy(remedy);
    } finally {
      hive.run(DROP, TRANSACTIONS);
    }
  }

  @Test
  void writesAtMostTwiceTheFilesUnderAutomaticParallelism() {
    Comparison automatic =
        hive.write(
            List.of(DROP),
            "CREATE TABLE target AS " + Shop.JOIN,
            "SELECT * FROM target",
            "mapreduce.job.reduces=-1",
            "hive.tez.auto.reducer.parallelism=true",
            "hive.exec.reducers.bytes.per.reducer=120000");

    assertThat(automatic).isBalancedWithin(1.2).salts();
    assertThat(automatic.hooked().loads("Reducer 2").size())
        .isLessThanOrEqualTo(2 * automatic.stock().loads("Reducer 2").size());
  }
}
