package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.verdict.Refusal;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.WMFullResourcePlan;
import org.apache.hadoop.hive.metastore.api.WMTrigger;
import org.apache.hadoop.hive.ql.exec.tez.TezSessionPoolManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shuffle that may be skewed, or may not, is no worse for what is done about it. */
@Tag("long")
class WatchingIT {
  private static final String WRITTEN_JOIN =
      "CREATE TABLE never_written STORED AS ORC AS SELECT c.id, m.city FROM clicks c JOIN members m ON same(c.id % 2000) = m.member";
  private static final String INTO_PARTS =
      "INSERT INTO watched_parts SELECT c.id, c.k FROM (SELECT id, same(%s) k FROM clicks) c JOIN members m ON c.k = m.member";
  private static final List<String> PARTS =
      List.of(
          "DROP TABLE IF EXISTS watched_parts",
          "CREATE TABLE watched_parts (id INT) PARTITIONED BY (k INT)");
  private static final String[] UNSORTED =
      with(Clicks.MANY_TASKS, "hive.optimize.sort.dynamic.partition.threshold=-1");

  private final TestHive hive = Clicks.open();

  @Test
  @Timeout(120)
  void splitsNoVertexThatASortMergeBucketJoinDoesNotWaitFor() {
    hive.once(
        "sorted buckets",
        "CREATE TABLE sorted_a (id INT, k INT) CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS STORED AS ORC",
        "INSERT INTO sorted_a SELECT id, id FROM clicks",
        "CREATE TABLE sorted_b LIKE sorted_a",
        "INSERT INTO sorted_b SELECT id, id FROM clicks");
    String sql =
        "SELECT count(*) FROM sorted_a a JOIN sorted_b b ON a.id = b.id JOIN (SELECT c.id FROM clicks c JOIN members m ON same(c.member) = m.member WHERE "
            + String.join(
                " AND ",
                List.of("+", "-", "*", "&", "|", "^", "+ 2 *", "- 2 *").stream()
                    .map(op -> "sign(abs(c.id " + op + " m.member) + 1) = 1")
                    .toList())
            + ") d ON a.k = d.id";
    String[] settings =
        with(
            Clicks.ON_FOUR,
            "hive.cbo.enable=false",
            "hive.auto.convert.join=true",
            "hive.auto.convert.join.noconditionaltask.size=50000",
            "hive.auto.convert.sortmerge.join=true",
            "hive.optimize.dynamic.partition.hashjoin=false",
            "hive.convert.join.bucket.mapjoin.tez=false");

    assertThat(hive.explain(sql, settings))
        .contains("Dummy Store")
        .containsPattern("Map \\d+ <- Reducer \\d+ \\(BROADCAST_EDGE\\)");
    assertThat(hive.query(sql, settings))
        .says(Refusal.NEXT_VERTEX_CANNOT_WAIT.reason())
        .isUntouched();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {WRITTEN_JOIN, "INSERT INTO watched_parts SELECT id, same(id % 40) FROM clicks"})
  void givesLanesOnlyToSourceTasksThatAreLargeEnoughToPayForThem(String sql) {
    hive.execute(PARTS.toArray(String[]::new));
    String[] smallTasks =
        with(
            Clicks.ON_FOUR,
            "unskew.min.rows=30000",
            "hive.optimize.sort.dynamic.partition.threshold=1");

    assertThat(hive.explain(sql, with(smallTasks, "mapreduce.job.reduces=16")))
        .contains("rows: watched, so");
    assertThat(hive.explain(sql, with(smallTasks, "tez.grouping.min-size=50000000")))
        .containsPattern("rows: watched in \\d\\d\\d? lanes");
  }

  @Test
  void hasNoMoreLanesThanHiveAllowsReducers() {
    assertThat(hive.explain(WRITTEN_JOIN, "hive.exec.reducers.max=40"))
        .contains("watched in 40 lanes");
  }

  @Test
  void hasNoLanesWhereATriggerWouldCountThemAsTasks() {
    WMTrigger trigger = new WMTrigger("plan", "many_tasks");
    trigger.setTriggerExpression("VERTEX_TOTAL_TASKS > 100");
    trigger.setActionExpression("KILL");
    trigger.setIsInUnmanaged(true);
    WMFullResourcePlan plan = new WMFullResourcePlan();
    plan.addToTriggers(trigger);
    TezSessionPoolManager sessions = TezSessionPoolManager.getInstance();
    sessions.initTriggers(hive.session().conf());

    assertThat(hive.explain(WRITTEN_JOIN)).contains(" lanes");
    sessions.updateTriggers(plan);
    try {
      assertThat(hive.explain(WRITTEN_JOIN)).contains("rows: watched, so");
    } finally {
      sessions.updateTriggers(null);
    }
  }

  @Test
  void stopsAtHivesLimitOnPartitionsIfNothingIsSplit() {
    hive.execute(PARTS.toArray(String[]::new));
    String sql = INTO_PARTS.formatted("id % 40");
    String[] settings =
        with(UNSORTED, "mapreduce.job.reduces=4", "hive.exec.max.dynamic.partitions.pernode=5");

    assertThat(hive.verdicts(sql, settings)).contains("it is watched");
    for (String mode : List.of("off", "on")) {
      assertThatThrownBy(() -> hive.run(sql, with(settings, "unskew.mode=" + mode)))
          .hasMessageContaining("Maximum was set to 5 partitions per node");
    }
  }

  @Test
  void raisesTheLimitOnPartitionsForASplitThatMergesTasksAndSaysSo() {
    assertThat(
            hive.write(
                PARTS,
                INTO_PARTS.formatted("IF(member = 0, 0, id DIV 10 % 40)"),
                "SELECT * FROM watched_parts",
                with(UNSORTED, "hive.exec.max.dynamic.partitions.pernode=9")))
        .isSplitWithin(1.7)
        .says("hive.exec.max.dynamic.partitions.pernode is raised to");
  }

  /** The sample cannot apply the filters, and takes a join of 20,000 even rows for a skewed one. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void addsNoReducersOnAGuess(boolean tezMerges) {
    Comparison join =
        hive.write(
            List.of("DROP TABLE IF EXISTS guessed"),
            "CREATE TABLE guessed STORED AS ORC AS SELECT c.id, m.name FROM (SELECT * FROM clicks WHERE same(member) > 0 AND same(id) < 5000) c JOIN members m ON c.member = m.member",
            "SELECT * FROM guessed",
            "mapreduce.job.reduces=-1",
            "hive.exec.reducers.bytes.per.reducer=" + (tezMerges ? 40_000 : 200_000),
            "hive.merge.smallfiles.avgsize=1000",
            "hive.tez.auto.reducer.parallelism=" + tezMerges);

    assertThat(join).returnsTheSameRowsAsStockHive().says("it is watched");
    assertThat(join.hooked().loads("Reducer 2"))
        .hasSizeLessThanOrEqualTo(join.stock().loads("Reducer 2").size());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(DISTINCT c.id), count(DISTINCT c.second) FROM clicks c JOIN @ ON c.id = d.id",
        "SELECT c.member, count(DISTINCT c.id), count(DISTINCT c.second) FROM clicks c JOIN @ ON c.id = d.id GROUP BY c.member"
      })
  void addsNoVertexOnAGuess(String sql) {
    Comparison groups =
        hive.query(
            sql.replace(
                "@", "(SELECT id FROM clicks GROUP BY id HAVING sum(second) < 0 OR id < 100) d"),
            "mapreduce.job.reduces=-1",
            "hive.exec.reducers.bytes.per.reducer=40000",
            "hive.cbo.enable=false");

    assertThat(groups).returnsTheSameRowsAsStockHive();
    assertThat(groups.hooked().tasks()).hasSameSizeAs(groups.stock().tasks());
  }
}
