package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.StagesAFault;
import io.unskew.it.faults.PlainHandler;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.LocalFileSystem;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Joins whose skew shows only while the job runs. */
@Tag("long")
class SplitJoinsIT {
  private static final String HIDDEN = "(SELECT id, same(member) member, paid FROM clicks) c";
  private static final String JOIN =
      "SELECT c.id, m.name FROM " + HIDDEN + " JOIN members m ON c.member = m.member";

  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT c.id, m.name FROM %s LEFT JOIN members m ON c.member = m.member AND c.paid > m.member %% 5",
        "SELECT c.id, m.name FROM members m RIGHT JOIN %s ON c.member = m.member",
        "SELECT c.id FROM %s LEFT SEMI JOIN members m ON c.member = m.member",
        "SELECT c.id FROM %s WHERE NOT EXISTS (SELECT 1 FROM members m WHERE c.member = m.member AND m.member > 900)",
        "SELECT c.id, m.name FROM %s JOIN members m ON nullif(c.member, 0) <=> nullif(m.member, 0)",
        "SELECT c.id, m.name FROM %s LEFT JOIN members m ON nullif(c.member, 0) = m.member",
        "SELECT c.id, m.name FROM (SELECT id, same(member) member FROM clicks UNION ALL SELECT n, same(n %% 2) FROM numbers WHERE n < 3000) c JOIN members m ON c.member = m.member",
        "SELECT c.id, m.name FROM (SELECT TRANSFORM(id, member) USING 'cat' AS id, member FROM clicks) c JOIN members m ON c.member = m.code",
        "SELECT c.id, m.mean FROM %s JOIN (SELECT member, avg(score / 2D) mean FROM members GROUP BY member) m ON c.member = m.member"
      })
  void splits(String sql) {
    assertThat(hive.query(sql.formatted(HIDDEN), Clicks.ON_FOUR)).isSplitWithin(1.35);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, max(member) member FROM clicks GROUP BY id",
        "SELECT id, max(member) OVER (PARTITION BY id) member FROM clicks"
      })
  void splitsOnAKeyFromAReducer(String clicks) {
    assertThat(
            hive.query(
                "SELECT c.id, m.name FROM ("
                    + clicks
                    + ") c JOIN members m ON c.member = m.member"))
        .isSplitWithin(1.3);
  }

  @Test
  void splitsAStorageHandlersTable() {
    hive.execute(
        "CREATE TABLE clicks_as_text (id INT, member INT) CLUSTERED BY (id) INTO 8 BUCKETS",
        "INSERT INTO clicks_as_text SELECT id, member FROM clicks",
        "CREATE EXTERNAL TABLE handled_clicks (id INT, member INT) STORED BY '%s' LOCATION '%s'"
            .formatted(
                PlainHandler.class.getName(),
                hive.embedded().home().resolve("warehouse/clicks_as_text")));
    assertThat(
            hive.query(
                "SELECT c.id, m.name FROM handled_clicks c JOIN members m ON c.member = m.member",
                Clicks.ON_FOUR))
        .isSplitWithin(1.3);
  }

  @Test
  void cutsBothSidesOfAKeyThatMultiplies() {
    String side = "(SELECT id, IF(id %% 67 = %d, -1, id) k FROM clicks)";
    Comparison join =
        hive.query(
            "SELECT a.id % 7, count(*), sum(b.id) FROM %s a JOIN %s b ON a.k = b.k GROUP BY a.id % 7"
                .replace(" % ", " %% ")
                .formatted(side.formatted(1), side.formatted(2)),
            with(Clicks.MANY_TASKS, "unskew.probe.timeout.ms=0", "mapreduce.job.reduces=24"));
    assertThat(join).returnsTheSameRowsAsStockHive();
    assertThat(join.hooked().splitVertices()).containsExactly("Reducer 2");
    assertThat(joinedRows(join.hooked()))
        .as("no cut of one side's 8 tasks alone gives so few")
        .isLessThan(joinedRows(join.stock()) / 10);
  }

  static long joinedRows(Outcome outcome) {
    return outcome.tasks().stream()
        .flatMap(task -> task.counters().entrySet().stream())
        .filter(
            counter ->
                counter.getKey().contains("RECORDS_OUT_OPERATOR_MERGEJOIN")
                    || counter.getKey().contains("RECORDS_OUT_OPERATOR_HASHJOIN"))
        .mapToLong(Map.Entry::getValue)
        .max()
        .orElseThrow();
  }

  @Test
  void splitsWhatASaltOnAMisleadingSampleLeaves() {
    hive.execute(
        "CREATE TABLE clicks_by_day (id INT, member INT) PARTITIONED BY (day INT) CLUSTERED BY (id) INTO 8 BUCKETS STORED AS ORC",
        "INSERT INTO clicks_by_day SELECT id, IF(member = 0, 5, member), 1 FROM clicks",
        "CREATE TABLE days STORED AS ORC AS SELECT n day, n % 100 kind FROM numbers WHERE n < 9");
    String sql =
        "/* SKEWJOIN(c(member)((77))) */ SELECT c.id, m.name FROM (SELECT id, same(member) member FROM clicks_by_day) c JOIN members m ON c.member = m.member";
    assertThat(hive.query(sql, Clicks.ON_FOUR)).says("by salt").isSplitWithin(1.3);
  }

  @Test
  @Gives(Refusal.PRUNED_LATER)
  void watchesAJoinWhosePartitionsArePrunedAsItRuns() {
    hive.execute(
        "CREATE TABLE pruned (id INT, member INT) PARTITIONED BY (day INT) CLUSTERED BY (id) INTO 8 BUCKETS STORED AS ORC",
        "INSERT INTO pruned SELECT id, id % 2000, 0 FROM clicks",
        "INSERT INTO pruned SELECT id, member, 1 FROM clicks WHERE id < 4000",
        "CREATE TABLE workdays STORED AS ORC AS SELECT n day, concat('d', n) name FROM numbers WHERE n < 2");
    String sql =
        "SELECT c.id, m.name FROM pruned c JOIN workdays w ON c.day = w.day JOIN members m ON c.member = m.member WHERE w.name = 'd1'";
    String[] pruning =
        with(
            Clicks.ON_FOUR,
            "hive.auto.convert.join=true",
            "hive.auto.convert.join.noconditionaltask.size=3000",
            "hive.optimize.dynamic.partition.hashjoin=false",
            "hive.cbo.enable=false");
    Comparison join = hive.query(sql, pruning);
    assertThat(join).says("it is watched").isBalancedWithin(1.4);
    assertThat(
            hive.verdicts(
                sql.replace("'d1'", "'d0'").replace("c.member = m", "c.id % 1999 = m"), pruning))
        .contains(Refusal.PRUNED_LATER.reason(), "it is watched");
  }

  @Test
  void keepsAWrittenTableSmall() {
    String sql =
        "CREATE TABLE split_join STORED AS ORC AS SELECT c.id % 3 kind, m.* FROM "
            + HIDDEN
            + " JOIN members m ON c.member = m.member";
    hive.run(sql.replace("split_join", "whole_join"), with(Clicks.ON_FOUR, "unskew.mode=off"));
    assertThat(
            hive.write(
                List.of("DROP TABLE IF EXISTS split_join"),
                sql,
                "SELECT * FROM split_join",
                Clicks.ON_FOUR))
        .isSplitWithin(1.3);
    assertThat((double) TableFiles.named("split_join", hive).bytes())
        .isLessThan(1.1 * TableFiles.named("whole_join", hive).bytes());
  }

  @Test
  void keepsTheRoutingOfAnEvenJoinThatItWatches() {
    Comparison join = hive.query(JOIN.replace("same(member)", "same(id % 2000)"), Clicks.ON_FOUR);
    assertThat(join).says("it is watched").isLeftAloneBecause(Refusal.EVEN);
    assertThat(hive.explain(JOIN))
        .contains("Partition Counter", "while the job runs: it is watched");
    assertThat(hive.explain("SELECT c.id FROM clicks c JOIN members m ON c.id % 2000 = m.member"))
        .doesNotContain("watched");
  }

  @Test
  @Gives(Refusal.LOOKED_EVEN)
  void startsAnEvenJoinsReducersBeforeItsLastSourceEnds() {
    // Local mode runs tasks in the order in which they were asked for, so this shows only in what
    // the manager had counted.
    Outcome join =
        hive.run(
            JOIN.replace("same(member)", "same(IF(INPUT__FILE__NAME LIKE '%7_0', 0, id % 2000))"),
            with(
                Clicks.MANY_TASKS,
                "tez.shuffle-vertex-manager.max-src-fraction=0.25",
                "hive.optimize.ppd=false",
                "hive.exec.orc.split.strategy=BI"));
    assertThat(join.audit().get(1).get("refusal").asText()).isEqualTo(Refusal.LOOKED_EVEN.name());
  }

  @Test
  @Gives(Refusal.ONE_SOURCE_TASK)
  void saysWhyAHeavyPartitionStaysWhole() {
    assertThat(hive.query(JOIN))
        .says("turned out heavy")
        .isLeftAloneBecause(Refusal.ONE_SOURCE_TASK);
  }

  @ParameterizedTest
  @ValueSource(strings = {"unskew.mode=advise", "unskew.split=false"})
  void onlyMeasures(String setting) {
    Comparison join = hive.query(JOIN, with(Clicks.ON_FOUR, setting));
    assertThat(join).isUntouched();
    assertThat(join.hooked().audit().get(1).at("/measured/imbalance").doubleValue())
        .isGreaterThan(2.5);
  }

  @Test
  void neverCutsASideWhoseRowsAnOuterJoinFillsWithNulls() {
    assertThat(
            hive.query(
                "SELECT c.id, m.name FROM members m LEFT JOIN (SELECT id, max(member) member FROM clicks GROUP BY id) c ON c.member = m.member"))
        .isLeftAloneBecause(Refusal.HOT_SIDE_STAYS_TOGETHER);
  }

  /** It cannot create the manager's note. */
  public static final class NoNotes extends LocalFileSystem {
    @Override
    public boolean rename(org.apache.hadoop.fs.Path from, org.apache.hadoop.fs.Path to)
        throws IOException {
      if (to.getName().startsWith("unskew-cuts")) {
        throw new IllegalStateException("staged for a test");
      }
      return super.rename(from, to);
    }
  }

  @Test
  @StagesAFault
  void runsHivesRoutingAfterAFaultInTheManager() {
    assertThat(
            hive.query(
                JOIN,
                with(
                    Clicks.ON_FOUR,
                    "fs.file.impl=" + NoNotes.class.getName(),
                    "fs.file.impl.disable.cache=true")))
        .says("fault while watching Reducer 2")
        .isUntouched();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, k FROM (SELECT id, array(member, member) a FROM clicks) t LATERAL VIEW explode(a) l AS k",
        "SELECT id + p id, k FROM clicks LATERAL VIEW OUTER posexplode(IF(id % 9 = 0, split(NULL, ','), split(concat(member, ',', member), ','))) l AS p, k",
        "SELECT id, k FROM clicks LATERAL VIEW json_tuple(concat('{\"a\":1,\"k\":', member, '}'), 'a', 'k') l AS a, k",
        "SELECT 1 id, k FROM (SELECT explode(map(id, member)) AS (i, k) FROM clicks) t"
      })
  void samplesThroughHivesOwnTableFunctions(String clicks) {
    assertThat(
            hive.query(
                "SELECT c.id, m.name FROM ("
                    + clicks
                    + ") c JOIN members m ON CAST(c.k AS INT) = m.member",
                "unskew.remedy=bypass"))
        .says("is cured by bypass")
        .bypassesAtLeast(28_000);
  }
}
