package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that travel in blocks, to a hash join or to a reducer that sorts them. */
@Tag("long")
class BlocksIT {
  private final TestHive hive = Clicks.open();

  /** The sorter spills. In the second table, every tenth row is wider than a block. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ranges | 3                     | SELECT id, md5(pad), sum(id) OVER (PARTITION BY member ORDER BY id) FROM %s",
        "ranges | IF(id % 10 = 0, 99, 0) | SELECT id, md5(pad), sum(id) OVER (PARTITION BY member ORDER BY id) FROM %s",
        "salt   | IF(id % 10 = 0, 99, 0) | SELECT id, md5(concat(pad, name)) FROM %s c JOIN members m ON c.member = m.member"
      })
  void fitASmallSortBuffer(String remedy, String repeats, String query) {
    String table = "padded_" + repeats.length();
    hive.once(
        table,
        "CREATE TABLE "
            + table
            + " STORED AS ORC AS SELECT id, member, repeat(md5(string(id)), "
            + repeats
            + ") pad FROM clicks");

    Comparison comparison =
        hive.query(query.formatted(table), "tez.runtime.io.sort.mb=3", "unskew.remedy=salt");

    assertThat(comparison).isCuredBy(remedy).isBalancedWithin(1.25);
    assertThat(comparison.hooked().tasks())
        .anyMatch(task -> task.vertex().startsWith("Map") && task.bytesOut() > 3 << 20);
  }

  @Test
  void keepTheMembersOfAUnionApartInAWrittenTable() {
    String rows =
        "CREATE TABLE %s STORED AS ORC AS SELECT %d + n * 4 + k id, '%1$s' origin, IF(n < 18000, 'hot', concat('d', n %% 4)) p FROM numbers LATERAL VIEW explode(array(0, 1, 2, 3)) t AS k";
    String insert =
        "INSERT INTO %s PARTITION (p) SELECT * FROM (SELECT * FROM web UNION ALL SELECT * FROM store) u";
    String[] settings = {
      "hive.optimize.sort.dynamic.partition.threshold=1",
      "hive.merge.smallfiles.avgsize=16000000000"
    };
    hive.execute(
        rows.formatted("web", 0),
        rows.formatted("store", 500_000_000),
        "CREATE TABLE stock_both (id INT, origin STRING) PARTITIONED BY (p STRING) STORED AS ORC",
        "CREATE TABLE packed_both LIKE stock_both");
    assertThat(hive.explain(insert.formatted("packed_both"), settings)).contains("Block Sorter");

    hive.run(insert.formatted("stock_both"), TestHive.with(settings, "unskew.mode=off"));
    hive.run(insert.formatted("packed_both"), settings);

    assertThat(
            new Comparison(
                hive.run("SELECT * FROM stock_both"), hive.run("SELECT * FROM packed_both")))
        .returnsTheSameRowsAsStockHive();
    assertThat((double) TableFiles.named("packed_both", hive).bytes())
        .isLessThan(1.1 * TableFiles.named("stock_both", hive).bytes());
  }

  /** A sorter of 20 kB spills many runs. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "ranges | SELECT id, channel, lag(paid) OVER w, sum(id) OVER w FROM clicks WINDOW w AS (PARTITION BY member ORDER BY paid DESC, id)",
        "limit  | SELECT id, channel FROM clicks QUALIFY row_number() OVER (PARTITION BY member ORDER BY id DESC) = 1",
        "stages | SELECT channel, count(DISTINCT id), count(DISTINCT member), sum(paid) FROM clicks GROUP BY channel"
      })
  void areSortedAlsoIfTheyDoNotFitInMemory(String remedy, String sql) {
    Comparison sorted =
        hive.withSiteSetting(
            "unskew.admin.max.hash.table.bytes", "20000", () -> hive.query(sql, Clicks.MANY_TASKS));

    assertThat(sorted).isCuredBy(remedy).isBalancedWithin(1.3);
    assertThat(sorted.hooked().counter("ROWS_SPILLED")).isPositive();
    assertThat(hive.explain(sql)).contains("Row Packer", "Block Sorter");
    assertThat(hive.explain(sql, "unskew.hash.join=false"))
        .contains(" by " + remedy)
        .doesNotContain("Block Sorter");
  }
}
