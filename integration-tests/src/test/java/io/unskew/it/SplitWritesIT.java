package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A write's hot partition gets several writers, and the table is no worse for it. */
@Tag("long")
class SplitWritesIT {
  private static final String[] SORTED =
      with(Clicks.ON_FOUR, "hive.optimize.sort.dynamic.partition.threshold=1");
  private static final String[] TRANSACTIONS =
      with(
          SORTED,
          "hive.support.concurrency=true",
          "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager");
  private static final String ACID = " TBLPROPERTIES ('transactional'='true')";
  private static final String INSERT = "INSERT INTO parted SELECT id, paid, %s FROM clicks";
  private static final String ALL = "SELECT * FROM parted";

  private final TestHive hive = Clicks.open();

  private Comparison write(String layout, String sql, String... settings) {
    return hive.write(
        List.of(
            "DROP TABLE IF EXISTS parted",
            "CREATE TABLE parted (id INT, paid DECIMAL(9,2)) PARTITIONED BY (k STRING) " + layout),
        sql,
        ALL,
        settings);
  }

  @AfterEach
  void dropTheTable() {
    hive.run("DROP TABLE IF EXISTS parted", TRANSACTIONS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "STORED AS PARQUET",
        "STORED AS ORC" + ACID,
        "STORED AS ORC TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')"
      })
  void splitsTheHotPartitionOf(String layout) {
    assertThat(
            write(
                layout,
                INSERT.formatted("channel"),
                with(TRANSACTIONS, "hive.stats.column.autogather=true")))
        .isSplitWithin(1.3);
    assertThat(hive.run("DESCRIBE FORMATTED parted PARTITION (k='app')", TRANSACTIONS).text())
        .containsPattern("numRows\\s+28572");
  }

  @ParameterizedTest
  @ValueSource(strings = {"IF(member = 0, 'hot', id % 40)", "same(IF(member = 0, 'hot', id % 40))"})
  void addsNoFileToASmallPartitionAndFewBytes(String key) {
    String sql = INSERT.formatted(key).replace("id, paid,", "hash(md5(CAST(id AS STRING))), paid,");
    hive.execute(
        "CREATE TABLE parted (id INT, paid DECIMAL(9,2)) PARTITIONED BY (k STRING) STORED AS ORC");
    hive.run(sql, with(SORTED, "unskew.mode=off"));
    TableFiles stock = TableFiles.named("parted", hive);
    assertThat(write("STORED AS ORC", sql, SORTED)).isSplitWithin(1.3);
    TableFiles split = TableFiles.named("parted", hive);
    assertThat(split.files().size() - split.filesIn("k=hot")).isEqualTo(stock.files().size() - 1);
    assertThat((double) split.bytes()).isLessThan(1.1 * stock.bytes());
  }

  @Test
  void splitsAFewLargePartitionsOnManyReducers() {
    assertThat(
            write(
                "STORED AS ORC",
                INSERT.formatted("id % 3"),
                with(SORTED, "mapreduce.job.reduces=12")))
        .isSplitWithin(1.3);
  }

  @Test
  void cutsNoPartBelowTheSizeOfAFileUnlessItCanBeStitched() {
    assertThat(
            write(
                "STORED AS ORC",
                INSERT.formatted("channel"),
                with(SORTED, "unskew.min.rows=12000", "unskew.disabled=stitch")))
        .isSplitWithin(1.5);
    assertThat(TableFiles.named("parted", hive).filesIn("k=app"))
        .as("parts of 28,572 rows")
        .isEqualTo(2);
    assertThat(
            write(
                "STORED AS ORC",
                INSERT.formatted("channel"),
                with(SORTED, "unskew.min.rows=20000", "hive.merge.smallfiles.avgsize=32000000")))
        .returnsTheSameRowsAsStockHive();
    assertThat(TableFiles.named("parted", hive).filesIn("k=app"))
        .as("parts of fewer than 20,000 rows")
        .isEqualTo(1);
  }

  @Test
  void givesNoTaskMorePartitionsThanHiveAllows() {
    assertThat(
            write(
                "STORED AS ORC",
                INSERT.formatted("IF(member = 0, 'hot', id DIV 10 % 24)"),
                with(SORTED, "hive.exec.max.dynamic.partitions.pernode=10")))
        .isSplitWithin(2);
  }

  @Test
  @Gives(Refusal.DELETE_EVENTS)
  void splitsTheInsertsOfAMergeButNotItsDeleteEvents() {
    Comparison merge =
        hive.write(
            List.of(
                "DROP TABLE IF EXISTS parted",
                "CREATE TABLE parted (id INT, paid DECIMAL(9,2)) PARTITIONED BY (k STRING) STORED AS ORC"
                    + ACID,
                INSERT.formatted("channel") + " WHERE id % 5 = 0"),
            "MERGE INTO parted p USING clicks c ON p.id = c.id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT VALUES (c.id, c.paid, c.channel)",
            ALL,
            with(TRANSACTIONS, "mapreduce.job.reduces=8"));
    assertThat(merge).isSplitWithin(1.4).says(Refusal.DELETE_EVENTS.reason());
    assertThat(merge.hooked().splitVertices()).hasSize(1);
    assertThat(hive.run("SELECT count(DISTINCT k, ROW__ID) FROM parted", TRANSACTIONS).text())
        .isEqualTo("32000");
    hive.run("DELETE FROM parted WHERE id % 2 = 0", TRANSACTIONS);
    assertThat(hive.run("SELECT count(id + 0) FROM parted", TRANSACTIONS).text())
        .isEqualTo("16000");
  }

  @Test
  @Gives(Refusal.USERS_DISTRIBUTION)
  void leavesThePartsOfAUsersDistributionApartOnlyIfAsked() {
    String sql = INSERT.formatted("channel") + " DISTRIBUTE BY channel";
    assertThat(write("STORED AS RCFILE", sql, SORTED))
        .isLeftAloneBecause(Refusal.USERS_DISTRIBUTION);
    assertThat(write("STORED AS ORC", sql, with(SORTED, "unskew.split.distribute.by=true")))
        .isSplitWithin(1.5);
    assertThat(TableFiles.named("parted", hive).filesIn("k=app")).isGreaterThan(1);
  }

  @Test
  void keepsApartTheKeysThatShareTheDefaultPartitionsFolder() {
    Comparison write =
        hive.write(
            List.of(
                "DROP TABLE IF EXISTS blanks",
                "CREATE TABLE blanks (id INT) PARTITIONED BY (p STRING) STORED AS ORC"),
            "INSERT INTO blanks SELECT id, CASE WHEN member = 0 THEN 'hot' WHEN id % 4 = 0 THEN NULL WHEN id % 4 = 1 THEN '__HIVE_DEFAULT_PARTITION__' ELSE 'A' END FROM clicks",
            "SELECT * FROM blanks",
            TestHive.with(
                Clicks.MANY_TASKS,
                "hive.optimize.sort.dynamic.partition.threshold=1",
                "unskew.disabled=stitch"));
    assertThat(write).returnsTheSameRowsAsStockHive().isChangedBy("split");
    assertThat(TableFiles.named("blanks", hive).filesIn("p=__HIVE_DEFAULT_PARTITION__"))
        .isEqualTo(2);
  }
}
