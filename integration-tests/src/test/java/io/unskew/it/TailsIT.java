package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.hive.HiveCompat;
import io.unskew.it.faults.Careless;
import io.unskew.it.runtime.Prerequisites;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * What follows Unskew's joins: vectorized where that is exact, and Hive's own operators from there
 * on.
 */
@Tag("long")
@ExtendWith(Prerequisites.class)
class TailsIT {
  private static final String JOIN = " FROM receipts s JOIN buyers b ON s.buyer = b.buyer";
  private static final String LEFT_JOIN =
      " FROM receipts s LEFT JOIN buyers b ON s.buyer = b.buyer";
  private static final String AREAS = LEFT_JOIN + " LEFT JOIN areas a ON b.area = a.area";
  private static final String[] MAP_JOINS = {
    "hive.auto.convert.join=true", "hive.auto.convert.join.noconditionaltask.size=100000"
  };

  private final TestHive hive =
      Shop.open()
          .once(
              "receipts",
              "CREATE TABLE receipts STORED AS ORC AS SELECT n id, IF(n % 2 = 0, 7, IF(n % 51 = 0, NULL, n % 9000)) buyer,"
                  + " IF(n % 2 = 0, 'seven', CAST(n % 9000 AS STRING)) code, n % 20 qty,"
                  + " CAST(IF(n % 31 = 0, NULL, n / 7) AS DECIMAL(9,2)) price, CAST(n * 1234567890.123 AS DECIMAL(24,3)) wide,"
                  + " date_add('2020-01-01', n % 400) sold, CAST(concat(date_add('1960-01-01', n), ' 01:02:03.', n) AS TIMESTAMP) seen, n % 3 = 0 gift, CAST(n / 3 AS FLOAT) grams,"
                  + " CAST(concat('wäy', n % 4) AS VARCHAR(5)) channel, CAST(n % 6 AS CHAR(3)) size, CAST(hex(n) AS BINARY) token,"
                  + " array(n % 5, NULL) marks, map('k', n % 7, 'j', 1) extras, named_struct('a', n % 3, 'b', 'x') detail FROM numbers",
              // Some buyers have two rows, the frequent one among them, and some have none.
              "CREATE TABLE buyers STORED AS ORC AS SELECT n % 8000 buyer, IF(n % 8000 = 7, 'seven', CAST(n % 8000 AS STRING)) code,"
                  + " CAST(concat('tier', n % 5) AS VARCHAR(8)) tier, n % 12 area, CAST(n % 10 / 10 AS DECIMAL(3,2)) rebate,"
                  + " date_add('2020-01-01', n % 300) since, date_add('2020-03-01', n % 300) till, array(n % 2) flags FROM numbers WHERE n < 8100",
              "CREATE TABLE areas STORED AS ORC AS SELECT n % 10 area, CAST(concat('länd', n) AS VARCHAR(9)) land,"
                  + " CAST(n / 4 AS DECIMAL(5,2)) tax FROM numbers WHERE n < 13");

  private void assertBothJoinsServe(String sql, String mode, String... settings) {
    for (String remedy : List.of("salt", "bypass")) {
      String[] forced = TestHive.with(settings, "unskew.remedy=" + remedy);
      assertThat(hive.query(sql, forced)).runsAHashJoin().isCuredBy(remedy);
      assertThat(hive.explain(sql, forced))
          .containsPattern("Spilling Hash Join\\s+Execution mode: " + mode);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT b.tier, sum(s.qty * s.price - b.rebate), avg(s.price), sum(CASE WHEN s.qty > 9 THEN s.price ELSE 0 END)"
            + JOIN
            + " GROUP BY b.tier",
        "SELECT upper(b.tier), s.channel, year(s.sold), sum(s.wide * b.rebate), count(s.seen)"
            + LEFT_JOIN
            + " GROUP BY upper(b.tier), s.channel, year(s.sold)",
        "SELECT s.id, s.price, s.wide, s.sold, s.seen, s.gift, s.grams, s.channel, concat(b.tier, s.channel)"
            + LEFT_JOIN,
        "SELECT s.id, b.tier"
            + JOIN
            + " WHERE s.price * b.rebate > 100 OR b.tier LIKE concat('%', s.qty)",
        "SELECT s.id, IF(s.qty + b.area < 0, from_unixtime(9000000000000000000L + s.qty + b.area), 'fine')"
            + JOIN,
        "SELECT b.tier, sum(s.price) FROM receipts s JOIN buyers b ON s.buyer = b.buyer AND s.code = b.code GROUP BY b.tier"
      })
  void staysVectorizedAroundAnyOfHivesFunctions(String sql) {
    assertBothJoinsServe(sql, "vectorized");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT s.id, s.size, hex(s.token), s.marks, s.extras, s.detail, b.flags" + LEFT_JOIN,
        "SELECT s.size, s.marks[b.area % 2], count(*)"
            + JOIN
            + " GROUP BY s.size, s.marks[b.area % 2]",
        "SELECT b.tier, percentile(s.qty, 0.5)" + JOIN + " GROUP BY b.tier",
        "SELECT x, count(*) FROM (SELECT s.qty, b.area"
            + JOIN
            + ") j LATERAL VIEW explode(array(qty, area)) t AS x GROUP BY x"
      })
  void handsRowsToWhatTakesNoBatches(String sql) {
    assertBothJoinsServe(sql, "row");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT s.id, b.tier" + LEFT_JOIN + " AND s.sold BETWEEN b.since AND b.till",
        "SELECT s.id, b.tier" + LEFT_JOIN + " AND s.qty > 4",
        "SELECT s.id, b.tier"
            + LEFT_JOIN
            + " AND s.buyer + s.qty > 11 AND s.price > b.rebate * 900",
        "SELECT s.id, b.tier FROM buyers b RIGHT JOIN receipts s ON s.buyer = b.buyer AND s.sold >= b.since AND s.gift",
        "SELECT s.id FROM receipts s WHERE EXISTS (SELECT 1 FROM buyers b WHERE b.buyer = s.buyer AND b.since <> s.sold AND b.area < s.qty)",
        "SELECT s.id FROM receipts s WHERE NOT EXISTS (SELECT 1 FROM buyers b WHERE b.buyer = s.buyer AND b.area < s.qty)",
        "SELECT s.id FROM receipts s LEFT SEMI JOIN buyers b ON b.buyer = s.buyer AND b.area < s.qty"
      })
  void testsFurtherConditionsInOn(String sql) {
    assertBothJoinsServe(sql, "vectorized");
    Comparison tight =
        hive.withSiteSetting(
            "unskew.admin.max.hash.table.bytes",
            "100",
            () -> hive.query(sql, "unskew.remedy=salt"));
    assertThat(tight).runsAHashJoin();
    assertThat(tight.hooked().counter("ROWS_SPILLED")).isPositive();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "vectorized | SELECT a.land, sum(s.price * a.tax), count(lower(a.land))"
            + AREAS
            + " GROUP BY a.land",
        "vectorized | SELECT s.id, s.channel, a.land, a.tax, a.area" + AREAS,
        "row | SELECT s.id, s.marks, a.land" + AREAS,
        "row | SELECT s.id, a.land" + AREAS + " AND s.qty > a.tax"
      })
  void feedsAMapJoin(String mode, String sql) {
    assertThat(hive.explain(sql, TestHive.with(MAP_JOINS, "unskew.mode=off")))
        .containsSubsequence("Merge Join Operator", "Map Join Operator");
    assertBothJoinsServe(sql, HiveCompat.isHive3() ? "row" : mode, MAP_JOINS);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT count(*), count(tier) FROM (SELECT b.tier" + JOIN + " LIMIT 700) l",
        "SELECT s.id, b.tier" + JOIN + " UNION ALL SELECT area, land FROM areas",
        "SELECT tier, count(*) FROM (SELECT b.tier"
            + JOIN
            + " UNION ALL SELECT land FROM areas) u GROUP BY tier"
      })
  void theHashJoinAdoptsWhatCannotBeCopied(String sql) {
    assertThat(hive.query(sql)).runsAHashJoin().salts();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", " LEFT JOIN areas a ON b.area = a.area"})
  void aUsersFunctionGetsObjectsOfItsOwn(String mapJoin) {
    hive.once(
        "careless", "CREATE TEMPORARY FUNCTION careless AS '" + Careless.class.getName() + "'");
    String sql =
        "SELECT s.id, careless(coalesce("
            + (mapJoin.isEmpty() ? "b.code" : "IF(a.area < 0, '', b.code)")
            + ", s.code))"
            + LEFT_JOIN
            + mapJoin;
    assertThat(hive.query(sql, MAP_JOINS)).runsAHashJoin().salts();
  }

  @Test
  void hivesOwnJoinTestsTheConditionOfASaltedAntiJoin() {
    assertThat(
            hive.query(
                "SELECT s.id FROM receipts s WHERE NOT EXISTS (SELECT 1 FROM buyers b WHERE b.buyer = s.buyer AND b.area < s.qty)",
                "unskew.remedy=salt",
                "unskew.hash.join=false"))
        .salts();
  }

  @Test
  void theHashJoinWritesDynamicPartitions() {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS by_tier",
                    "CREATE TABLE by_tier (id INT, price DECIMAL(9,2)) PARTITIONED BY (tier STRING) STORED AS ORC"),
                "INSERT INTO by_tier SELECT s.id, s.price, b.tier" + LEFT_JOIN,
                "SELECT * FROM by_tier",
                "hive.optimize.sort.dynamic.partition.threshold=-1",
                "hive.merge.smallfiles.avgsize=0"))
        .runsAHashJoin()
        .salts();
  }

  @Test
  void combinesTwoKeysThatTakeTurnsWithTheirManyMatches() {
    assertThat(hive.query(pairs("IF(n < 600, n % 2, n + 9)", "IF(n < 600, n % 2, n + 9)")))
        .runsAHashJoin()
        .salts();
  }

  /** Only the hottest key is spread, so the other's matches stay together. */
  @Test
  void combinesARowWithMoreMatchesThanItKeepsDecoded() {
    String sql =
        pairs("IF(n = 1, 1, IF(n % 2 = 0, 0, n + 9))", "IF(n < 3, 0, IF(n < 17000, 1, n + 9))");
    assertThat(hive.withSiteSetting("unskew.admin.max.hot.keys", "1", () -> hive.query(sql)))
        .runsAHashJoin()
        .isCuredBy("bypass");
  }

  private static String pairs(String bigKey, String dimensionKey) {
    return "SELECT count(*), sum(a.v * b.n), sum(length(concat(a.t, b.t))), count(a.v) FROM (SELECT "
        + bigKey
        + " k, IF((n + x) % 7 = 0, NULL, n) v, hex(n) t FROM numbers LATERAL VIEW explode(array(1, 2)) e AS x) a JOIN (SELECT "
        + dimensionKey
        + " k, n, bin(n) t FROM numbers) b ON a.k = b.k";
  }
}
