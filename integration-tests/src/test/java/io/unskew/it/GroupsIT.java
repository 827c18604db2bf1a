package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Aggregations with a hot group. The channel {@code app} has 71% of the clicks. */
@Tag("long")
class GroupsIT {

  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT channel, count(DISTINCT id), count(DISTINCT id DIV 2) FROM clicks GROUP BY channel",
        "SELECT channel, count(DISTINCT IF(paid > 20, id, NULL)), sum(DISTINCT id), min(paid), max(member), count(*) FROM clicks GROUP BY channel",
        "SELECT nullif(member, 0), avg(DISTINCT id), count(DISTINCT channel, id), avg(paid) FROM clicks GROUP BY nullif(member, 0) HAVING count(*) > 5",
        "SELECT m.member, count(DISTINCT c.id) FROM clicks c JOIN members m ON c.member = m.member GROUP BY m.member",
        "SELECT channel, count(DISTINCT id) n FROM clicks GROUP BY channel UNION ALL SELECT city, count(*) FROM members GROUP BY city",
        "SELECT n, count(*) FROM (SELECT member, count(DISTINCT id) n FROM clicks GROUP BY member) t JOIN slots s ON t.member = s.slot GROUP BY n"
      })
  void spreadsDistinctValues(String sql) {
    assertThat(hive.query(sql, Clicks.MANY_TASKS)).isCuredBy("stages").isBalancedWithin(1.3);
    assertThat(hive.query(sql, "hive.cbo.enable=false")).isCuredBy("stages");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(paid), count(*), avg(id), min(member)",
        "count(DISTINCT id), count(id), count(*), sum(paid)",
        "count(DISTINCT id), count(DISTINCT member)"
      })
  void spreadsAGroupThatNothingAggregatesBeforeItsShuffle(String aggregates) {
    assertThat(
            hive.query(
                "SELECT channel, " + aggregates + " FROM clicks GROUP BY channel",
                "hive.map.aggr=false"))
        .isCuredBy("stages");
  }

  @Test
  void takesTheMapJoinsAndTheWriteThatFollowAlong() {
    assertThat(
            hive.write(
                List.of("DROP TABLE IF EXISTS reach"),
                "CREATE TABLE reach STORED AS ORC AS SELECT m.name, t.n FROM (SELECT member, count(DISTINCT id) n FROM clicks GROUP BY member) t JOIN members m ON t.member = m.member",
                "SELECT * FROM reach",
                "hive.auto.convert.join=true",
                "hive.stats.column.autogather=true"))
        .isCuredBy("stages");
    assertThat(hive.run("SHOW TBLPROPERTIES reach('numRows')").text())
        .endsWith("\t" + hive.run("SELECT count(name) FROM reach").text());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "grouping__id FROM clicks GROUP BY member WITH ROLLUP",
        "count(*) FROM clicks GROUP BY member, second WITH CUBE",
        "channel FROM clicks GROUP BY member, channel GROUPING SETS ((member), (channel))"
      })
  void spreadsTheHotGroupsOfEveryGroupingSet(String groups) {
    assertThat(
            hive.query(
                "SELECT member, count(DISTINCT id), count(DISTINCT id DIV 2), sum(paid), "
                    + groups))
        .isCuredBy("stages")
        .isBalancedWithin(1.3);
  }

  @Test
  void feedsAMapJoinsSmallSide() {
    assertThat(
            hive.query(
                "SELECT c.id, t.n FROM clicks c JOIN (SELECT channel, count(DISTINCT id) n FROM clicks GROUP BY channel) t ON c.channel = t.channel",
                "hive.auto.convert.join=true",
                "hive.convert.join.bucket.mapjoin.tez=false",
                "hive.optimize.dynamic.partition.hashjoin=false",
                "hive.auto.convert.sortmerge.join=false"))
        .isCuredBy("stages");
  }

  @Test
  void leavesVectorizedArithmeticAfterItAsItWas() {
    assertThat(
            hive.query(
                "SELECT channel, CAST(count(DISTINCT id) % 28 + 100 AS TINYINT) + 100Y > 0 FROM clicks GROUP BY channel"))
        .isCuredBy("stages");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void givesAGroupByInAJoinsReducerItsOwnShuffle(String remedy) {
    String sql =
        "SELECT c.member, count(*), sum(c.paid), avg(m.score) FROM clicks c JOIN members m ON c.member = m.member GROUP BY c.member";
    String[] settings =
        with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false", "unskew.remedy=" + remedy);
    assertThat(hive.explain(sql, with(settings, "unskew.mode=advise")))
        .as("Hive's own plan")
        .doesNotContain("Reducer 1002", "mode: mergepartial");
    assertThat(
            hive.withSiteSetting("unskew.admin.max.hot.keys", "2", () -> hive.query(sql, settings)))
        .isCuredBy(remedy)
        .isBalancedWithin(1.2);
    assertThat(hive.query(sql, with(settings, "unskew.mode=advise"))).isUntouched();
  }

  @Test
  @Gives(Refusal.SORTED_DISTINCT)
  void leavesADistinctThatTheScansOfASortedTableFinish() {
    hive.execute(
        "CREATE TABLE sorted_ids (id STRING) CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS",
        "INSERT INTO sorted_ids SELECT id FROM clicks");
    assertThat(
            hive.query(
                "SELECT count(DISTINCT id), count(1), sum(DISTINCT id) FROM sorted_ids",
                "hive.vectorized.execution.enabled=false",
                "hive.map.groupby.sorted=true"))
        .isLeftAloneBecause(Refusal.SORTED_DISTINCT);
  }

  @Test
  void writesAsManyDynamicPartitionsAsStockHive() {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS counts",
                    "CREATE TABLE counts (n BIGINT) PARTITIONED BY (k INT)"),
                "INSERT INTO counts SELECT count(DISTINCT id), IF(member = 0, 0, 1 + id % 23) FROM clicks GROUP BY IF(member = 0, 0, 1 + id % 23)",
                "SELECT * FROM counts",
                "hive.optimize.sort.dynamic.partition.threshold=-1",
                "hive.exec.max.dynamic.partitions.pernode=8",
                "hive.optimize.distinct.rewrite=false",
                "hive.optimize.countdistinct=false"))
        .isCuredBy("stages");
  }
}
