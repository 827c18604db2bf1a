package io.unskew.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A hot key is not cut into parts whose files would each repeat a large dictionary. */
@Tag("long")
class DictionariesIT {
  private static final String JOINED = " FROM page_views v JOIN members m ON v.member = m.member";

  /** No table has column statistics. One member has 98% of the views, of 3,000 pages. */
  private final TestHive hive =
      Clicks.open()
          .once(
              "page_views",
              "CREATE TABLE pages STORED AS ORC AS SELECT n page, sha2(string(n), 256) url FROM numbers WHERE n < 3000",
              "CREATE TABLE page_views (id INT, member INT, visitor INT, page INT, url STRING, trail ARRAY<STRING>, token STRING)"
                  + " CLUSTERED BY (id) INTO 8 BUCKETS STORED AS ORC",
              """
              INSERT INTO page_views
              SELECT *, sha2(string(page), 256) url, array(sha2(string(page), 256)) trail, md5(string(id)) token
              FROM (SELECT id, IF(id % 50 > 0, 0, id % 1999) member, IF(id % 10 < 7, 0, id % 1999) visitor, pmod(hash(md5(string(id))), 3000) page FROM clicks) t""",
              "CREATE TABLE logged_views STORED AS TEXTFILE AS SELECT id, member, url FROM page_views");

  private Written.Both create(String format, String select, String... settings) {
    return Written.compare(
        hive, "", "CREATE TABLE written STORED AS " + format + " AS " + select, settings);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ORC | SELECT v.id, url, m.city" + JOINED,
        "PARQUET | SELECT v.id, url, m.city" + JOINED,
        "PARQUET | SELECT unhex(url) digest, m.city" + JOINED,
        "ORC | SELECT v.id, trail, m.city" + JOINED,
        "ORC | SELECT named_struct('id', v.id, 'url', url) s, m.city" + JOINED,
        "ORC | SELECT v.id, split(repeat(concat(url, ' '), 8), ' ') tags" + JOINED,
        "ORC | SELECT map(string(v.id), url) visits" + JOINED,
        "ORC | SELECT v.id, sha2(string(page), 256) url, m.city" + JOINED,
        "ORC | SELECT v.id, concat(m.city, url) url" + JOINED,
        "PARQUET | SELECT CAST(conv(substr(url, 1, 15), 16, 10) AS BIGINT) page, m.city" + JOINED,
        "ORC | SELECT v.id, url, m.city FROM logged_views v JOIN members m ON v.member = m.member",
        "ORC | SELECT url, row_number() OVER (PARTITION BY member ORDER BY id) n FROM page_views"
      })
  void keepsTheKeyWhole(String format, String select) {
    Written.Both both = create(format, select);

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).isLeftAloneBecause(Refusal.LARGER_TABLE);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT p.url, row_number() OVER (PARTITION BY member ORDER BY id) n FROM page_views v JOIN pages p ON v.page = p.page",
        "SELECT v.id, url, m.city FROM (SELECT DISTINCT id, url, member FROM page_views) v JOIN members m ON v.member = m.member",
        "SELECT url, m.city FROM (SELECT member, substr(url, 1, 63) url FROM page_views UNION ALL SELECT member, url FROM page_views) v JOIN members m ON v.member = m.member",
        "SELECT v.id, o.url FROM page_views v JOIN (SELECT IF(page < 300, 0, page) member, url FROM pages) o ON v.member = o.member WHERE v.id < 800"
      })
  void seesTextsThatComeFromElsewhere(String select) {
    Written.Both both = create("ORC", select);

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).returnsTheSameRowsAsStockHive().says(Refusal.LARGER_TABLE.reason());
  }

  @Test
  @Gives(Refusal.LARGER_TABLE)
  void doesNotCountOnColumnsThatAreEmpty() {
    String nulls =
        IntStream.range(0, 30).mapToObj(i -> ", IF(id < 0, id, NULL) c" + i).collect(joining());
    hive.once(
        "sparse_views",
        "CREATE TABLE sparse_views STORED AS ORC AS SELECT member, sha2(string(page % 800), 256) url"
            + nulls
            + " FROM page_views");
    Written.Both both = create("ORC", "SELECT v.*" + JOINED.replace("page_views", "sparse_views"));

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).isLeftAloneBecause(Refusal.LARGER_TABLE);
  }

  /** The other reducers have rows enough for all 1,000 texts, but none of those rows has one. */
  @Test
  void seesTextsThatOnlyTheHotKeyHas() {
    Written.Both both =
        create(
            "ORC",
            "SELECT v.id, IF(visitor = 0, sha2(string(page % 1000), 512), 'home') url FROM page_views v JOIN members m ON visitor = m.member",
            "mapreduce.job.reduces=4");

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).isLeftAloneBecause(Refusal.LARGER_TABLE);
  }

  @Test
  void meetsNoFaultWhereMapReduceHasMergedShuffles() {
    String sql = "CREATE TABLE latest STORED AS ORC AS SELECT v.member, max(url) url";
    Outcome plan =
        hive.run(
            "EXPLAIN " + sql + JOINED + " GROUP BY v.member",
            "hive.execution.engine=mr",
            "hive.optimize.correlation=true",
            "hive.cbo.enable=false");

    assertThat(plan.text()).contains("Demux");
    assertThat(plan.console()).doesNotContain("fault while");
  }

  @Test
  void keepsTheKeyWholeWhereParquetHasDictionariesOfDecimals() {
    Written.Both both =
        create(
            "PARQUET",
            "SELECT CAST(page AS DECIMAL(30,2)) price" + JOINED,
            "parquet.writer.version=v2");

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).isLeftAloneBecause(Refusal.LARGER_TABLE);
  }

  @Test
  void makesNoBypassEvenIfNoFileIsTooSmall() {
    Written.Both both =
        create(
            "ORC",
            "SELECT v.id, url, m.city" + JOINED,
            "unskew.remedy=bypass",
            "hive.merge.smallfiles.avgsize=0");

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).isLeftAloneBecause(Refusal.LARGER_TABLE);
  }

  @Test
  void splitsNoPartitionAtRunTime() {
    Written.Both both =
        create("ORC", "SELECT v.id, url, m.city" + JOINED.replace("v.member", "same(v.member)"));

    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
    assertThat(both.rows()).returnsTheSameRowsAsStockHive().says(Refusal.LARGER_TABLE.reason());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TEXTFILE | url",
        "ORC | token",
        "PARQUET | token",
        "PARQUET | CAST(page AS DECIMAL(30,2)) price",
        "ORC | token, substr(url, 1, 1) kind",
        "ORC | token, m.name"
      })
  void cutsTheKeyWhereNoLargeDictionaryWouldRepeat(String format, String columns) {
    Written.Both both = create(format, "SELECT v.id, " + columns + JOINED);

    assertThat(both.rows()).salts().isBalancedWithin(1.1);
    assertThat(both.growth()).isLessThanOrEqualTo(1.1);
  }
}
