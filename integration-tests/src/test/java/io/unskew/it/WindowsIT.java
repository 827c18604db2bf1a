package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskHistory;
import io.unskew.verdict.Refusal;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Windows over a hot partition. Member 0 has 70% of the clicks, and {@code paid} has 97 values. */
@Tag("long")
class WindowsIT {
  private static final String ROW_MODE = "hive.vectorized.execution.enabled=false";

  /** Hive merges a window's shuffle into a join's only if an operator stands between them. */
  private static final String JOINED = "(SELECT c.*, name, city, credit" + Clicks.JOINED + ") j";

  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "row_number() | id DESC               | n <= 3",
        "row_number() | id                    | n BETWEEN 2 AND 4 AND id > 0",
        "row_number() | nullif(paid, 1), id   | 200 > n",
        "rank()       | paid DESC             | n = 1",
        "rank()       | id DIV 7 DESC         | n < 200",
        "dense_rank() | paid, channel DESC    | n IN (1, 5)",
        "dense_rank() | (id % 3 - 1) * IF(id % 50 = 1, 0D, -1D - id) DESC | n <= 2",
        "rank()       | (id % 2 * 2 - 1) * IF(id % 51 = 1, 0D, id) * (id % 2 * 2 - 1) * IF(id % 102 = 1, -1, 1) | n = 1"
      })
  void keepsOnlyTheFirstRows(String function, String order, String filter) {
    String sql =
        "SELECT * FROM (SELECT id, member, %s OVER (PARTITION BY member ORDER BY %s) n FROM clicks) t WHERE %s"
            .formatted(function, order, filter);
    assertThat(hive.query(sql, "hive.optimize.topnkey=false", "hive.limit.pushdown.memory.usage=0"))
        .isCuredBy("limit")
        .isBalancedWithin(1.5);
  }

  /** The last ten rows beat all 25 MB of ties before them, so only those still held are dropped. */
  @Test
  void sendsTiesOnWhenTheyOutgrowItsMemory() {
    hive.once(
        "bulky",
        "CREATE TABLE bulky STORED AS ORC AS SELECT n, n DIV 19000 member, repeat(md5(string(n)), 40) pad FROM numbers");
    Comparison best =
        hive.query(
            "SELECT * FROM (SELECT n, pad, rank() OVER (PARTITION BY member ORDER BY n DIV 18990 DESC) r FROM bulky) t WHERE r = 1",
            "hive.optimize.topnkey=false",
            "hive.limit.pushdown.memory.usage=0");

    assertThat(best).returnsTheSameRowsAsStockHive();
    assertThat(best.hooked().counter("ROWS_DROPPED")).isBetween(1L, (16L << 20) / 1280);
  }

  @Test
  void servesQualifyAndAKeyThatNoSampleSees() {
    Comparison latest =
        hive.query(
            "SELECT id FROM clicks QUALIFY row_number() OVER (PARTITION BY same(member), channel ORDER BY id DESC) = 1");
    assertThat(latest).returnsTheSameRowsAsStockHive().says("dropped before the shuffle");
    assertThat(latest.hooked().counter("ROWS_DROPPED")).isGreaterThan(27_000);
  }

  @Test
  void tellsPartitionsWithOneHashApart() {
    assertThat(
            hive.query(
                "SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY IF(id % 9 = 0, 'Aa', 'BB') ORDER BY id DESC) n FROM clicks) t WHERE n = 1"))
        .returnsTheSameRowsAsStockHive()
        .isChangedBy("limit");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "lead(id) OVER w",
        "count(*) OVER (PARTITION BY member ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)"
      })
  @Gives(Refusal.LOOKS_AT_LATER_ROWS)
  void dropsNoRowThatAnotherFunctionLooksAt(String other) {
    Comparison first =
        hive.query(
            "SELECT * FROM (SELECT id, %s x, row_number() OVER w n FROM clicks WINDOW w AS (PARTITION BY member ORDER BY id)) t WHERE n = 1"
                .formatted(other));
    assertThat(first).isCuredBy("ranges").says(Refusal.LOOKS_AT_LATER_ROWS.reason());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"n > 1", "3 BETWEEN 1 AND n", "n NOT BETWEEN 1 AND 3", "n = 1 OR id % 5 = 0"})
  void takesNoOtherFilterForALimit(String filter) {
    assertThat(
            hive.query(
                "SELECT * FROM (SELECT id, row_number() OVER (PARTITION BY member ORDER BY id) n FROM clicks) t WHERE "
                    + filter))
        .isCuredBy("ranges");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "lag(paid, 3, -1) OVER w, lead(channel, 2) OVER w | PARTITION BY member ORDER BY id DESC",
        "sum(paid) OVER w, avg(paid) OVER w, last_value(id) OVER w | PARTITION BY member ORDER BY id ROWS BETWEEN 4 PRECEDING AND 2 FOLLOWING",
        "sum(id) OVER w, min(channel) OVER w, count(nullif(paid, 3)) OVER w | PARTITION BY member ORDER BY hash(md5(string(id))), id ROWS UNBOUNDED PRECEDING",
        "sum(paid) OVER w, max(paid) OVER w | PARTITION BY channel ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING",
        "sum(second) OVER w, rank() OVER w | PARTITION BY nullif(member, 0) ORDER BY nullif(id DIV 3, 5) NULLS FIRST",
        "count(*) OVER w, max(channel) OVER w | PARTITION BY member, channel",
        "sum(second) OVER w, count(*) OVER w | PARTITION BY member ORDER BY id ROWS BETWEEN CURRENT ROW AND 1 FOLLOWING",
        "sum(id) OVER w | ORDER BY paid"
      })
  void cutsAPartitionIntoRanges(String functions, String window) {
    // Hive's running count takes quadratic time.
    String sql =
        "SELECT id, %s FROM clicks WHERE id < 6000 WINDOW w AS (%s)".formatted(functions, window);
    assertThat(hive.query(sql, Clicks.MANY_TASKS)).isCuredBy("ranges").isBalancedWithin(1.25);
    assertThat(hive.query(sql, ROW_MODE)).isCuredBy("ranges");
  }

  /** Hive gives 0 or NaN for a frame of NULLs, but only once the partition has had a value. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        ", row_number() OVER (PARTITION BY member ORDER BY id)",
        ", sum(id) OVER (PARTITION BY member ORDER BY id)"
      })
  void aMovingSumRemembersValuesOfEarlierRanges(String other) {
    hive.once(
        "sparse",
        "CREATE TABLE sparse STORED AS ORC AS SELECT id, member, IF(id BETWEEN 90 AND 99, id, NULL) early, IF(id = 3000, paid, NULL) late FROM clicks WHERE id < 6000");
    String sql =
        "SELECT id, sum(early) OVER w, avg(early) OVER w, sum(late) OVER w%s FROM sparse WINDOW w AS (PARTITION BY member ORDER BY id ROWS 4 PRECEDING)"
            .formatted(other);
    assertThat(hive.query(sql, ROW_MODE)).isCuredBy("ranges");
    if (other.isEmpty()) {
      assertThat(hive.query(sql)).isCuredBy("ranges");
    }
  }

  @Test
  void neighbouringRangesAgreeOnTheOrderOfTies() {
    String sql =
        "SELECT count(*), count(DISTINCT previous), count(DISTINCT n) FROM (SELECT lag(id) OVER w previous, row_number() OVER w n FROM clicks WINDOW w AS (ORDER BY paid)) t";
    assertThat(hive.query(sql, Clicks.MANY_TASKS)).isCuredBy("ranges");
    assertThat(
            hive.write(
                List.of("DROP TABLE IF EXISTS tied"),
                "CREATE TABLE tied STORED AS ORC AS SELECT lag(id) OVER w previous, row_number() OVER w n FROM clicks WINDOW w AS (ORDER BY paid)",
                "SELECT count(*), count(DISTINCT previous), count(DISTINCT n) FROM tied",
                Clicks.MANY_TASKS))
        .isCuredBy("ranges");
  }

  @Test
  void cutsBothWindowsOfASessionization() {
    assertThat(
            hive.query(
                "SELECT id, sum(gap) OVER (PARTITION BY member ORDER BY id) FROM (SELECT id, member, IF(id - lag(id) OVER (PARTITION BY member ORDER BY id) > 3, 1, 0) gap FROM clicks) t",
                Clicks.MANY_TASKS))
        .changesJoins(2)
        .isBalancedWithin(1.2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(paid) OVER (PARTITION BY member ORDER BY id)",
        "count(*) OVER (PARTITION BY member)",
        "rank() OVER (PARTITION BY member ORDER BY id DIV 9000)",
        "hash(lag(id) OVER (PARTITION BY member ORDER BY id DIV 9000)) = -7"
      })
  void keepsAWrittenTableSmall(String value) {
    hive.once(
        "in order",
        "CREATE TABLE in_order STORED AS ORC AS SELECT hash(md5(string(id))) % 4 noise, id, member, paid FROM clicks SORT BY id");
    String sql =
        "CREATE TABLE shares STORED AS ORC AS SELECT *, %s x FROM in_order".formatted(value);
    hive.execute("DROP TABLE IF EXISTS stock_shares");
    hive.run(sql.replace("shares", "stock_shares"), "unskew.mode=off");
    assertThat(hive.write(List.of("DROP TABLE IF EXISTS shares"), sql, "SELECT * FROM shares"))
        .isCuredBy("ranges");
    assertThat((double) TableFiles.named("shares", hive).bytes())
        .isLessThan(1.1 * TableFiles.named("stock_shares", hive).bytes());
  }

  @ParameterizedTest
  @CsvSource({
    "true, dense_rank() OVER w",
    "false, dense_rank() OVER w",
    "true, 'dense_rank() OVER w, rank() OVER w, sum(id) OVER w'"
  })
  void ranksDenselyWhereTheValuesRepeat(boolean vectorized, String functions) {
    String sql =
        "SELECT id, "
            + functions
            + " FROM clicks WINDOW w AS (PARTITION BY member ORDER BY nullif(id % 97, 12) DESC)";
    assertThat(
            hive.query(
                sql, "hive.vectorized.execution.enabled=" + vectorized, "unskew.min.rows=10000"))
        .isCuredBy("ranges")
        .isBalancedWithin(1.3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"t", "t DESC"})
  void keepsTogetherTheTimestampsThatHiveTakesForTies(String order) {
    hive.once(
        "instants",
        "CREATE TABLE instants STORED AS ORC AS SELECT id, member, CAST(concat('2024-01-01 00:00:00.', lpad(id, 9, '0')) AS TIMESTAMP) t FROM clicks WHERE id < 6000");
    assertThat(
            hive.query(
                "SELECT id, sum(id) OVER (PARTITION BY member ORDER BY "
                    + order
                    + ") FROM instants"))
        .isCuredBy("ranges");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "false | avg(CAST(id AS BIGINT)) OVER (PARTITION BY member ORDER BY id ROWS 3 PRECEDING)",
        "true  | avg(CAST(id AS BIGINT)) OVER (PARTITION BY member)",
        "false | sum(CAST(id AS DECIMAL(38, 0))) OVER (PARTITION BY member ORDER BY id ROWS UNBOUNDED PRECEDING)"
      })
  void cutsNoWindowWhoseSumsCanOverflowOrRound(boolean vectorized, String function) {
    assertThat(
            hive.verdicts(
                "SELECT " + function + " FROM clicks",
                "hive.vectorized.execution.enabled=" + vectorized))
        .contains(Refusal.INEXACT_IN_PARTS.reason());
  }

  @Test
  void foreseesThatAllZerosStayInOneRange() {
    Comparison ranks =
        hive.query(
            "SELECT id, rank() OVER (PARTITION BY member ORDER BY IF(id % 3 = 0, id - 20000D, IF(id % 2 = 0, 0D, -0D))) FROM clicks");

    assertThat(ranks).isCuredBy("ranges");
    assertThat(ranks.hooked().audit())
        .isNotEmpty()
        .allMatch(entry -> entry.get("outcome").asText().equals("helped"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "salt   | JOIN      | SELECT id, name, sum(paid) OVER w, count(*) OVER w FROM %s WINDOW w AS (PARTITION BY member)",
        "bypass | JOIN      | SELECT id, credit / max(paid) OVER (PARTITION BY member) FROM %s",
        "salt   | LEFT JOIN | SELECT city, sum(x) FROM (SELECT city, id * count(*) OVER (PARTITION BY member) x FROM %s) t GROUP BY city"
      })
  void givesAWindowInAJoinsReducerItsOwnShuffle(String remedy, String join, String query) {
    String sql = query.formatted(JOINED.replace("JOIN", join));
    String[] settings =
        with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false", "unskew.remedy=" + remedy);

    Comparison window =
        hive.withSiteSetting("unskew.admin.max.hot.keys", "2", () -> hive.query(sql, settings));

    assertThat(window).isCuredBy(remedy).isCuredBy("ranges");
    assertThat(window.hooked().changedVertices())
        .containsExactly("Reducer 2", "Reducer 1002")
        .allMatch(vertex -> TaskHistory.imbalance(window.hooked().loads(vertex)) < 1.25);
    assertThat(hive.query(sql, with(settings, "unskew.mode=advise"))).isUntouched();
  }

  @Test
  void addsNoShuffleForAWindowThatWouldStaySkewed() {
    assertThat(
            hive.query(
                "SELECT id, name, size(collect_set(second) OVER (PARTITION BY member)) FROM "
                    + JOINED,
                with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false")))
        .isLeftAloneBecause(Refusal.NEEDS_WHOLE_PARTITION);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum(paid) OVER (PARTITION BY member)",
        "sum(id) OVER (PARTITION BY member ORDER BY id ROWS UNBOUNDED PRECEDING)"
      })
  void cutsAWindowInABranchOfAUnion(String function) {
    assertThat(
            hive.query(
                "SELECT id, "
                    + function
                    + " FROM clicks UNION ALL SELECT id, paid FROM clicks WHERE id < 5",
                Clicks.MANY_TASKS))
        .isCuredBy("ranges");
  }

  /**
   * Stock Hive gives each reducer's NULLs a group of their own, and so it does the rows that fail a
   * condition on their own side.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "m | c.id < m.score | SELECT id, count(*) OVER (PARTITION BY member) FROM %s",
        "m | c.id < m.score | SELECT member, count(id) FROM %s GROUP BY member",
        "c | c.id % 2 = 0   | SELECT member, count(id) FROM %s GROUP BY member"
      })
  void addsNoShuffleByAKeyThatTheJoinEmitsInPieces(String side, String condition, String query) {
    String sql =
        query.formatted(
            "(SELECT c.id, %s.member%s AND %s) j"
                .formatted(side, Clicks.JOINED.replace("JOIN", "LEFT JOIN"), condition));

    assertThat(hive.query(sql, with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false")))
        .isLeftAloneBecause(Refusal.GROUPING_FOLLOWS);
  }
}
