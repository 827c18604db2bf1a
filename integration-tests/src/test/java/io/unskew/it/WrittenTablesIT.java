package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Written.Both;
import io.unskew.verdict.Refusal;
import java.util.function.Function;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A table is no worse for having been written by a changed plan. */
@Tag("long")
class WrittenTablesIT {
  private static final String NO_FILE_IS_SMALL = "hive.merge.smallfiles.avgsize=0";

  /** Far below the promised megabyte; rows that were dealt out one by one would take more. */
  private static final long BYTES_OF_A_PARTS_TURNS = 60_000;

  private static final String NO_STITCH = "unskew.disabled=stitch";
  private static final String CREATE =
      "CREATE TABLE written (member INT, kind INT, name STRING, city STRING, score INT, joined DATE, credit DECIMAL(12,3))";
  private static final String COLUMNS =
      "SELECT m.member, c.id % 3, m.name, m.city, m.score, m.joined, m.credit";

  private final TestHive hive = Clicks.open();

  private Both compare(String layout, String select, String... settings) {
    return Written.compare(hive, CREATE + layout, "INSERT INTO written " + select, settings);
  }

  /** The key is cut and its small files are stitched. Where they cannot be, it stays whole. */
  private static void assertNoFurtherFiles(Function<String, Both> write) {
    Both stitched = write.apply("unskew.disabled=");
    assertThat(stitched.rows()).isEvenedOut();
    assertThat(stitched.rows().hooked().counter("FILES_STITCHED")).isPositive();
    assertThat(stitched.files()).hasSizeLessThanOrEqualTo(stitched.stockFiles().size());

    Both whole = write.apply(NO_STITCH);
    assertThat(whole.rows()).returnsTheSameRowsAsStockHive().says(Refusal.SMALL_FILES.reason());
    assertThat(whole.files()).hasSameSizeAs(whole.stockFiles());
  }

  @ParameterizedTest
  @CsvSource({"ORC, member", "PARQUET, member", "ORC, second"})
  void takesNoMoreRoomAndNoMoreFiles(String format, String key) {
    Both both =
        compare(
            " STORED AS " + format,
            COLUMNS + Clicks.JOINED.replace("c.member", "c." + key),
            "unskew.remedy=bypass");

    assertThat(both.rows())
        .salts()
        .isBalancedWithin(1.1)
        .says("no bypass, because " + Refusal.SMALL_FILES.reason());
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.files()).hasSameSizeAs(both.stockFiles());
  }

  /** The rows pass another shuffle on their way to the files. */
  @ParameterizedTest
  @CsvSource({"salt, member", "bypass, member", "bypass, second"})
  void takesNoMoreRoomInSortedPartitions(String remedy, String key) {
    Both both =
        compare(
            " PARTITIONED BY (channel STRING) STORED AS ORC",
            COLUMNS + ", c.channel" + Clicks.JOINED.replace("c.member", "c." + key),
            "unskew.remedy=" + remedy,
            "unskew.split=false",
            "hive.optimize.sort.dynamic.partition.threshold=1");

    assertThat(both.rows()).isEvenedOut();
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.files()).hasSameSizeAs(both.stockFiles());
  }

  @Test
  void takesNoMoreRoomInSortedPartitionsThatAreSplit() {
    Both both =
        compare(
            " PARTITIONED BY (channel STRING) STORED AS ORC",
            COLUMNS + ", c.channel" + Clicks.JOINED,
            "unskew.min.rows=10000",
            "hive.optimize.sort.dynamic.partition.threshold=1");
    assertThat(both.rows()).isEvenedOut().isChangedBy("split");
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }

  /** The first join's order of members outlives the second join's shuffle. */
  @Test
  void takesNoMoreRoomAfterAChainOfJoins() {
    Both both =
        compare(
            " STORED AS ORC",
            "SELECT m.member, s.shift, m.name, m.city, m.score, m.joined, m.credit FROM clicks c JOIN members m ON c.id % 1999 = m.member"
                + " JOIN slots s ON IF(m.member % 4 > 0, 0, m.member) = s.slot",
            "hive.cbo.enable=false");

    assertThat(both.rows()).salts().isBalancedWithin(1.2);
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void takesNoMoreRoomForColumnsThatChangeSlowly(boolean hashJoin) {
    hive.once(
        "stream",
        "CREATE TABLE stream STORED AS ORC AS SELECT n * 16 + i id, IF(pmod(hash(md5(concat(n, i))), 10) < 7, 0, n % 2000) member"
            + " FROM numbers LATERAL VIEW posexplode(split(space(15), ' ')) t AS i, blank");
    Both both =
        compare(
            " STORED AS ORC",
            "SELECT c.id, c.id DIV 100, md5(CAST(c.id DIV 100 AS STRING)), m.city, hash(md5(CAST(c.id DIV 200 AS STRING))), m.joined, m.credit"
                + Clicks.JOINED.replace("clicks", "stream"),
            "unskew.hash.join=" + hashJoin);

    assertThat(both.rows()).salts().isBalancedWithin(1.1);
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }

  /** ORC stores such ids in a tenth of a byte each, as long as neighbours stay together. */
  @ParameterizedTest
  @CsvSource({"2000000 - c.id + c.id DIV 5, 8", "'c.id, c.paid', 32"})
  void takesLittleMoreRoomForColumnsThatCount(String columns, int reducers) {
    Both both = writeTicks(columns, "", "mapreduce.job.reduces=" + reducers);

    assertThat(both.rows()).salts().isBalancedWithin(1.3);
    assertThat(both.bytes() - both.stockBytes()).isLessThan(reducers * BYTES_OF_A_PARTS_TURNS);
  }

  @Test
  void takesLittleMoreRoomForColumnsThatCountPastAFilterAndAShuffle() {
    Both both =
        writeTicks(
            "c.id",
            " WHERE c.id % 16 + m.member = 1503 OR m.member < 100 DISTRIBUTE BY city",
            "unskew.remedy=salt");

    assertThat(both.rows()).salts();
    assertThat(both.bytes() - both.stockBytes()).isLessThan(8 * BYTES_OF_A_PARTS_TURNS);
  }

  /** With a salt, MapReduce's sort would make these tables several times as large. */
  @ParameterizedTest
  @Gives(Refusal.LARGER_TABLE)
  @ValueSource(strings = {"", " DISTRIBUTE BY c.id DIV 300000"})
  void leavesAKeyWholeOnMapReduceWhereColumnsCount(String laterShuffle) {
    String sql = ticksInto("c.id", laterShuffle);

    assertThat(ticks().verdicts(sql, "hive.execution.engine=mr"))
        .contains(Refusal.LARGER_TABLE.reason());
  }

  @Test
  void keepsATasksHotRowsTogetherOnMapReduce() {
    String sql = "CREATE TABLE written STORED AS ORC AS SELECT c.channel, m.city" + Clicks.JOINED;

    assertThat(ticks().explain(sql, "hive.execution.engine=mr")).contains("reducers by task");
  }

  private Both writeTicks(String columns, String laterShuffle, String setting) {
    return Written.compare(
        ticks(), "", ticksInto(columns, laterShuffle), "unskew.min.rows=1000000", setting);
  }

  private static String ticksInto(String columns, String laterShuffle) {
    return "CREATE TABLE written STORED AS ORC AS SELECT m.city, "
        + columns
        + Clicks.JOINED.replace("clicks", "ticks")
        + laterShuffle;
  }

  private TestHive ticks() {
    hive.execute("DROP TABLE IF EXISTS written");
    return hive.once(
        "ticks",
        "CREATE TABLE ticks STORED AS ORC AS SELECT id, IF(id % 50 > 0, 1500, id % 1999) member, pmod(hash(md5(string(id))), 1000) paid FROM"
            + " (SELECT n * 60 + i id FROM numbers LATERAL VIEW posexplode(split(space(59), ' ')) t AS i, blank) t");
  }

  @Test
  void cutsOnlyTheKeysThatMustBeCutWhereEachHasItsPartition() {
    String key = "IF(c.member = 0, 0, 1 + c.member % 24)";
    Both both =
        compare(
            " PARTITIONED BY (k INT) STORED AS ORC",
            COLUMNS
                + ", m.member FROM clicks c JOIN members m ON "
                + key
                + " = m.member WHERE m.member < 25",
            "hive.optimize.sort.dynamic.partition.threshold=-1");

    assertThat(both.rows()).salts().isBalancedWithin(1.1);
    assertThat(both.files().stream().filter(file -> !file.getParent().endsWith("k=0"))).hasSize(24);
  }

  @Test
  void cutsNoKeyIntoSmallFilesThatCannotBeStitched() {
    Both both =
        compare(
            " PARTITIONED BY (k INT) STORED AS ORC",
            COLUMNS + ", IF(m.member = 0, 0, 1)" + Clicks.JOINED,
            "hive.optimize.sort.dynamic.partition.threshold=-1",
            "unskew.min.rows=9000",
            NO_STITCH);

    assertThat(both.rows()).salts();
    assertThat(both.files().stream().filter(file -> file.getParent().endsWith("k=0")))
        .as("parts of 28,000 rows")
        .hasSize(3);
  }

  @Test
  void stitchesTheFilesOfAddedReducersOnlyIfTheyAreSmall() {
    String[] few = {"mapreduce.job.reduces=-1", "hive.exec.reducers.max=6", "unskew.remedy=salt"};

    assertThat(compare(" STORED AS ORC", COLUMNS + Clicks.JOINED, few).files()).hasSize(1);
    assertThat(
            compare(" STORED AS ORC", COLUMNS + Clicks.JOINED, TestHive.with(few, NO_FILE_IS_SMALL))
                .files())
        .hasSize(6);
  }

  @ParameterizedTest
  @CsvSource({
    "ORC, salt, true",
    "PARQUET, salt, true",
    "ORC, salt, false",
    "PARQUET, bypass, true",
    "ORC, bypass, false"
  })
  void takesNoMoreRoomWhereAKeyHasSeveralMatches(
      String format, String remedy, boolean dimensionFirst) {
    String dimension =
        "(SELECT member DIV 4 AS member, name, city, score, joined, credit FROM members) m";
    Both both =
        compare(
            " STORED AS " + format,
            COLUMNS
                + (dimensionFirst ? " FROM %s JOIN clicks c" : " FROM clicks c JOIN %s")
                    .formatted(dimension)
                + " ON c.member = m.member",
            "hive.cbo.enable=false",
            "unskew.remedy=" + remedy,
            NO_FILE_IS_SMALL);
    assertThat(both.rows()).isCuredBy(remedy).runsAHashJoin();
    // A bypass was told that its eight further files may be of any size, and each has a header.
    assertThat((double) both.bytes())
        .isLessThanOrEqualTo(
            1.1 * both.stockBytes() + (both.files().size() - both.stockFiles().size()) * 3000);
  }

  @Test
  void movesTheFrequentKeysThatABypassLeavesInTheShuffle() {
    Both both =
        compare(
            " STORED AS ORC",
            COLUMNS + " FROM clicks c JOIN members m ON c.member % 40 * 8 = m.member",
            "unskew.remedy=bypass",
            NO_FILE_IS_SMALL,
            "mapreduce.job.reduces=4");
    assertThat(both.rows()).bypassesAtLeast(28_000).isBalancedWithin(1.1);
  }

  @Test
  void keepsTheKeysOrderWhenItsRowsDoNotFitInMemory() {
    Both both =
        hive.withSiteSetting(
            "unskew.admin.max.hash.table.bytes",
            "60000",
            () -> compare(" STORED AS ORC", COLUMNS + Clicks.JOINED));
    assertThat(both.rows()).salts().runsAHashJoin();
    assertThat(both.rows().hooked().counter("ROWS_SPILLED")).isGreaterThanOrEqualTo(40_000);
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }

  @Test
  void addsReducersAndNoFilesWhereAFilterLeavesFewRows() {
    Both both =
        compare(
            " STORED AS ORC",
            COLUMNS + Clicks.JOINED + " WHERE pmod(c.id + m.score, 101) = 0",
            "mapreduce.job.reduces=-1",
            "hive.merge.smallfiles.avgsize=16000");

    assertThat(both.rows()).isStitchedAfter("salt");
    assertThat(both.files()).hasSameSizeAs(both.stockFiles());
  }

  @Test
  void addsNoSmallFilesWhereAFilterMayLeaveRowsOfTheHotKeyAlone() {
    String side = "(SELECT n, IF(n < 3000, 0, n) k FROM numbers)";
    assertNoFurtherFiles(
        setting ->
            Written.compare(
                hive,
                "",
                "CREATE TABLE written STORED AS ORC AS SELECT a.n x, b.n y FROM %s a JOIN %s b ON a.k = b.k"
                        .formatted(side, side)
                    + " WHERE pmod(a.n * 31 + b.n, 5003) = 0 AND a.n + b.n < 6100",
                "unskew.min.rows=1000000",
                setting));
  }

  @Test
  void addsNoSmallFilesWhereOnlyTheHotKeyMatches() {
    assertNoFurtherFiles(
        setting ->
            compare(
                " STORED AS ORC",
                COLUMNS
                    + Clicks.JOINED
                    + " WHERE m.score = "
                    + hive.run("SELECT score FROM members WHERE member = 0").text(),
                "unskew.min.rows=20000",
                setting));
  }

  /** Neither side has a filter, and the dimension is not small. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "clicks c JOIN strangers m ON c.member = m.member",
        "clicks_of_two c JOIN members m ON c.member = m.member",
        "clicks_of_two c LEFT JOIN members m ON c.member = m.member"
      })
  void addsNoSmallFilesWhereFewKeysComeOut(String joined) {
    hive.once(
        "strangers",
        "CREATE TABLE strangers STORED AS ORC AS SELECT IF(member = 0, 0, member + 5000) member, name FROM members",
        "CREATE TABLE clicks_of_two STORED AS ORC AS SELECT id, least(member, 1) member FROM clicks");
    assertNoFurtherFiles(
        setting ->
            Written.compare(
                hive,
                "",
                "CREATE TABLE written STORED AS ORC AS SELECT c.id % 3 kind, m.name FROM " + joined,
                "unskew.min.rows=20000",
                setting));
  }

  /** Only rows of the hot key are left, by steps that are not filters. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "JOIN one_shop s ON j.hot = s.shop",
        "LATERAL VIEW explode(map_keys(str_to_map(IF(hot = 0, 'a', NULL)))) t AS letter"
      })
  void addsNoSmallFilesWhereALaterStepDropsRows(String step) {
    hive.once(
        "one_shop",
        "CREATE TABLE one_shop STORED AS ORC AS SELECT 0 shop",
        "CREATE TABLE mostly_one STORED AS ORC AS SELECT id, IF(id % 100 > 0, 0, 1 + id DIV 100) member FROM clicks");
    assertNoFurtherFiles(
        setting ->
            Written.compare(
                hive,
                "",
                "CREATE TABLE written STORED AS ORC AS SELECT j.kind, j.name FROM"
                    + " (SELECT c.id % 3 kind, m.name, least(c.member, 1) hot"
                    + " FROM mostly_one c JOIN members m ON c.member = m.member) j "
                    + step,
                "hive.cbo.enable=false",
                "hive.auto.convert.join=true",
                "hive.auto.convert.join.noconditionaltask.size=3000",
                "unskew.min.rows=35000",
                setting));
  }

  @Test
  void addsNoSmallFilesWhereAKeyHasManyPartitions() {
    Both both =
        compare(
            " PARTITIONED BY (k INT, d INT) STORED AS ORC",
            COLUMNS + ", IF(m.member = 0, 0, 1), c.id % 11" + Clicks.JOINED,
            "hive.optimize.sort.dynamic.partition.threshold=-1");

    assertThat(both.rows()).isStitchedAfter("salt").isBalancedWithin(1.1);
    assertThat(both.files()).hasSize(22);
  }
}
