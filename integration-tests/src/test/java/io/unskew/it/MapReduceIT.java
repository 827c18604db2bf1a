package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.runtime.Prerequisites;
import io.unskew.verdict.Refusal;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** Hive's MapReduce engine. The Hive 3.1 module runs this same class. */
@Tag("long")
@ExtendWith(Prerequisites.class)
class MapReduceIT {
  private static final String CHAIN =
      """
      SELECT o.id, p.category, c.name FROM orders o
      JOIN products p ON o.product = p.product
      LEFT JOIN customers c ON o.customer = c.customer""";
  private static final String[] CONDITIONAL = {
    "hive.auto.convert.join=true", "hive.auto.convert.join.noconditionaltask=false"
  };

  private final TestHive tables = Shop.open();
  private final MapReduceHive hive = new MapReduceHive(tables);

  @Test
  void saltsAHotKeyAlsoWhenABypassIsAskedFor() {
    Comparison join = hive.query(Shop.JOIN, "unskew.remedy=bypass");
    assertThat(join).isChangedBy("salt").isBalancedWithin(1.2);
    assertThat(join.hooked().counter("ROWS_SPREAD")).isGreaterThanOrEqualTo(8000);
    assertThat(join.hooked().counter("ROWS_COPIED")).isPositive();
  }

  @Test
  void fixesAReducerCountThatHiveChoosesAtLaunch() {
    Comparison join =
        hive.query(
            Shop.JOIN,
            "mapreduce.job.reduces=-1",
            "hive.exec.reducers.bytes.per.reducer=4000",
            "hive.exec.reducers.max=12");
    assertThat(join.stock().console()).contains("Estimated from input data size");
    assertThat(join).isBalancedWithin(1.2);
  }

  @Test
  void followsAHintWithNoTimeToSample() {
    String hinted =
        Shop.JOIN.replace("SELECT", "SELECT /* SKEWJOIN(o(product)(('best-seller'))) */");
    assertThat(
            hive.query(
                hinted,
                "unskew.probe.timeout.ms=0",
                "mapreduce.job.reduces=-1",
                "hive.exec.reducers.bytes.per.reducer=4000",
                "hive.exec.reducers.max=6"))
        .isEvenedOut();
  }

  @Test
  void evensOutEachJobOfAChain() {
    assertThat(hive.query(CHAIN)).changesJoins(2).isBalancedWithin(1.3);
  }

  @Test
  void evensOutTheShuffleJoinsThatConditionalTasksPick() {
    Comparison joins =
        hive.query(CHAIN, TestHive.with(CONDITIONAL, "hive.mapjoin.smalltable.filesize=1"));
    assertThat(joins.hooked().console()).contains("is selected by condition resolver");
    assertThat(joins).changesJoins(2).isBalancedWithin(1.3);
  }

  @Test
  void letsConditionalTasksPickTheirMapJoins() {
    Comparison joins = hive.query(CHAIN, CONDITIONAL);
    assertThat(joins).returnsTheSameRowsAsStockHive();
    assertThat(joins.hooked().tasks()).isNotEmpty().allMatch(task -> task.vertex().endsWith("map"));
  }

  @Test
  void evensOutTheBackupsOfMapJoinsThatRunOutOfMemory() {
    Comparison joins =
        hive.query(
            CHAIN,
            TestHive.with(
                CONDITIONAL,
                "hive.mapjoin.localtask.max.memory.usage=0.0001",
                "hive.mapjoin.check.memory.rows=2"));
    assertThat(joins.hooked().console()).contains("Execute BackupTask");
    assertThat(joins).changesJoins(2).isBalancedWithin(1.3);
  }

  @Test
  @Gives(Refusal.HIVE_SKEW_JOIN)
  void leavesToHivesSkewJoinOnlyTheJoinThatItHandles() {
    assertThat(hive.query(CHAIN, "hive.optimize.skewjoin=true", "hive.skewjoin.key=1000"))
        .says(Refusal.HIVE_SKEW_JOIN.reason())
        .changesJoins(1)
        .isBalancedWithin(1.3);
  }

  @Test
  void explainsTheJobThatWouldRun() {
    assertThat(hive.run("EXPLAIN " + Shop.JOIN).text())
        .contains("Map Reduce", "Salted Reduce Sink", "Dimension Replication");
  }

  @Test
  @Gives(Refusal.BUCKETS_INFERRED)
  void keepsThePartitioningThatHiveRecordsAsBuckets() {
    tables.execute(
        "CREATE TABLE inferred (id INT, product STRING, category STRING) PARTITIONED BY (part INT)");
    Outcome insert =
        hive.run(
            "INSERT OVERWRITE TABLE inferred PARTITION (part = 1) " + Shop.JOIN,
            "hive.exec.infer.bucket.sort=true",
            "unskew.report.all=true");
    assertThat(insert.console()).contains(Refusal.BUCKETS_INFERRED.reason());
    assertThat(tables.run("DESCRIBE FORMATTED inferred PARTITION (part = 1)").text())
        .containsPattern("Bucket Columns:\\s+\\[product]");
    String split =
        "SELECT product FROM inferred GROUP BY product HAVING count(DISTINCT INPUT__FILE__NAME) > 1";
    assertThat(tables.run(split).rows()).as("keys in more than one bucket").isEmpty();
  }

  @Test
  void keepsThePartitioningThatAGroupByShares() {
    assertThat(
            hive.query(
                "SELECT o.product, count(*) FROM orders o JOIN products p ON o.product = p.product GROUP BY o.product",
                "hive.auto.convert.join.noconditionaltask=false",
                "hive.convert.join.bucket.mapjoin.tez=false",
                "hive.optimize.dynamic.partition.hashjoin=false",
                "hive.optimize.reducededuplication.min.reducer=1"))
        .isUntouched();
  }

  @Test
  void leavesCorrelatedJobsAlone() {
    String sql =
        "SELECT o.product, count(*) FROM orders o JOIN products p ON o.product = p.product GROUP BY o.product";
    assertThat(hive.run("EXPLAIN " + sql, "hive.optimize.correlation=true").text())
        .contains("Demux Operator");
    assertThat(hive.query(sql, "hive.optimize.correlation=true")).isUntouched();
  }
}
