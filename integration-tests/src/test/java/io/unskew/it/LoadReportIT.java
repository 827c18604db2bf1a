package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskHistory;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code unskew.report.loads} must say what Tez itself counted, and change no row. */
class LoadReportIT {
  private static final String REPORT = "unskew.report.loads=true";
  private static final Pattern LINE =
      Pattern.compile("Unskew loads of (.+): rows (\\[.*?]), milliseconds \\[");

  private final TestHive hive = Shop.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "unskew.mode=off",
        "unskew.remedy=salt",
        "unskew.remedy=bypass",
        "unskew.mode=off hive.vectorized.execution.enabled=false hive.exec.parallel=true",
        "unskew.mode=off mapreduce.job.reduces=-1 hive.tez.auto.reducer.parallelism=true hive.exec.reducers.bytes.per.reducer=500000",
        "unskew.mode=off hive.auto.convert.join=true hive.auto.convert.join.noconditionaltask.size=100000 hive.optimize.dynamic.partition.hashjoin=true"
      })
  void reportsEachReducersRows(String settings) {
    assertReports(1, Shop.JOIN, settings.split(" ", -1));
  }

  @Test
  void reportsEachJoinOfAChainThatStartsFromAUnion() {
    assertReports(
        2,
        """
        SELECT o.id, p.category, s.shift
        FROM (SELECT id, product, slot FROM orders UNION ALL SELECT product_no, product, weight FROM products) o
        JOIN products p ON o.product = p.product JOIN slots s ON o.slot = s.slot""");
  }

  @Test
  void reportsAJoinThatABypassFeeds() {
    String sql = Shop.JOIN + " JOIN slots s ON o.slot + p.weight = s.slot";
    assertThat(hive.run(sql, "unskew.remedy=bypass").counter("ROWS_BYPASSED")).isPositive();
    assertReports(2, sql, "unskew.remedy=bypass");
  }

  @Test
  @Tag("long")
  void reportsHivesMostReducers() {
    assertReports(1, Shop.JOIN, "mapreduce.job.reduces=1009");
  }

  @Test
  void leavesAnInsertItsRows() {
    hive.run("CREATE TABLE metered STORED AS ORC AS " + Shop.JOIN, REPORT);

    assertThat(sorted(hive.run("SELECT * FROM metered"))).isEqualTo(sorted(hive.run(Shop.JOIN)));
  }

  @Test
  void isSilentUnlessAsked() {
    assertThat(hive.run(Shop.JOIN).console()).doesNotContain("Unskew loads");
  }

  private void assertReports(int joins, String sql, String... settings) {
    Outcome metered = hive.run(sql, TestHive.with(settings, REPORT));

    assertThat(sorted(metered)).isEqualTo(sorted(hive.run(sql, "unskew.mode=off")));
    assertThat(LINE.matcher(metered.console()).results())
        .as(metered.console())
        .hasSize(joins)
        .allSatisfy(
            line -> assertThat(line.group(2)).isEqualTo(metered.loads(line.group(1)).toString()));
  }

  private static List<String> sorted(Outcome outcome) {
    return outcome.rows().stream().sorted().toList();
  }

  /**
   * Rows in blocks are added to Tez's counters by Unskew itself, so these loads are taken from the
   * files that the reducers write.
   */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT id, sum(paid) OVER (PARTITION BY member ORDER BY id) s FROM clicks",
        "SELECT c.id, m.name" + Clicks.JOINED
      })
  void theWrittenFilesShowTheSameEvenLoads(String query) throws IOException {
    String[] settings = {REPORT, "hive.merge.smallfiles.avgsize=0", "unskew.remedy=salt"};
    Clicks.open().execute("DROP TABLE IF EXISTS by_reducer");
    Outcome write = hive.run("CREATE TABLE by_reducer STORED AS TEXTFILE AS " + query, settings);

    List<Long> written = new ArrayList<>();
    for (File file : TableFiles.named("by_reducer", hive).files().stream().sorted().toList()) {
      written.add((long) Files.readAllLines(file.toPath()).size());
    }
    assertThat(write.decisions().toString()).containsPattern("hash_join|block_sort");
    assertThat(TaskHistory.imbalance(written)).isLessThan(1.15);
    assertThat(written).hasSize(8);
    // A reducer also reads its part of the 2,000 members, or the totals of other ranges.
    assertThat(write.loads("Reducer 2"))
        .zipSatisfy(written, (counted, rows) -> assertThat(counted).isBetween(rows, rows + 400));
  }
}
