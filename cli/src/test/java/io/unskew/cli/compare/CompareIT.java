package io.unskew.cli.compare;

import static io.unskew.cli.TestServer.file;
import static io.unskew.cli.TestServer.hive;
import static io.unskew.cli.TestServer.unskew;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.cli.Outcome;
import io.unskew.cli.TestServer;
import io.unskew.cli.compare.Comparison.Rows;
import io.unskew.cli.report.Loads;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.ReadOnlyQuery;
import io.unskew.cli.user.ExitCode;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class CompareIT {
  @Test
  void provesTheCureWithTheLoadsThatTezItselfCounted() {
    TaskHistory history = TestServer.watchTasks();

    Outcome outcome = unskew("compare", TestServer.example("best-seller.sql"), "--json");

    Comparison query = outcome.json(CompareReport.class).queries().get(0);
    assertThat(outcome.exitCode()).isZero();
    assertThat(query.rows()).isEqualTo(Rows.IDENTICAL);
    assertThat(query.balance()).isEqualTo(Balance.CURED);
    assertThat(query.with().digest().rows()).isEqualTo(20);
    Loads before = rowsOfTheJoin(query.without());
    Loads after = rowsOfTheJoin(query.with());
    assertThat(before.imbalance()).isGreaterThan(3);
    assertThat(after.max()).isLessThan(before.max() / 2);
    assertThat(history.tasks().stream().collect(Collectors.groupingBy(TaskRun::dag)).values())
        .extracting(dag -> new Loads(TaskHistory.loads(dag, "Reducer 2")))
        .contains(before, after);
  }

  @Test
  void readsAFileAsPeopleSaveItAndWritesToNoTable() {
    hive().execute("CREATE DATABASE shop");
    hive().execute("CREATE TABLE shop.kept (a STRING, b STRING)");
    String sql =
        """
        \uFEFF-- 每日报表; it's saved on Windows
        USE shop;
        SET hivevar:note=畅销; -- a comment
        DROP TABLE kept;
        WITH o AS (SELECT * FROM default.orders WHERE order_id < ${hivevar:most})
        INSERT OVERWRITE TABLE kept /* not ${undefined} */
        SELECT o.product_id, p.product_id FROM o JOIN default.products p ON o.product_id = p.product_id
        WHERE concat('${note}', ';') = '畅销;' -- the end
        ;
        CREATE TABLE made STORED AS ORC AS SELECT 1 AS one;
        """
            .replace("\n", "\r\n");

    Outcome outcome = unskew("compare", file(sql), "--hivevar", "most=100", "--json");

    CompareReport report = outcome.json(CompareReport.class);
    assertThat(report.queries())
        .extracting(query -> query.with().digest().rows())
        .containsExactly(100L, 1L);
    assertThat(report.refused()).extracting(PassedOver::line).containsExactly(4);
    assertThat(outcome.exitCode()).isZero();
    assertThat(hive().lines("SHOW TABLES IN shop")).containsExactly("kept");
    assertThat(hive().lines("SELECT * FROM shop.kept")).isEmpty();
  }

  @Test
  void failsOnAQueryThatIsNotRepeatable() {
    Outcome outcome = unskew("compare", file("SELECT user_id, uuid() token FROM users"));

    assertThat(outcome.text())
        .contains("two runs without Unskew differ too", "The columns that differ: 2 (token).");
    assertThat(outcome.exitCode()).isEqualTo(ExitCode.FINDING);
  }

  @Test
  void judgesEachQueryByItsLoadsAndPinsTheTime() {
    String join = " FROM orders o JOIN products p ON o.product_id = p.product_id";
    Outcome outcome =
        unskew(
            "compare",
            file(
                "WITH picked AS (SELECT * FROM orders WHERE country IN ('CN', 'DE')) SELECT order_id, current_timestamp(), unix_timestamp() FROM picked;"
                    + "SELECT ntile(4) OVER (PARTITION BY country ORDER BY order_id) FROM orders;"
                    + "SELECT p.category, concat_ws(',', collect_list(CAST(o.order_id AS STRING))) ids"
                    + join
                    + " GROUP BY p.category"),
            "--json");
    assertThat(outcome.json(CompareReport.class).queries())
        .satisfiesExactly(
            pinned ->
                assertThat(pinned)
                    .extracting(Comparison::rows, Comparison::balance)
                    .containsExactly(Rows.IDENTICAL, Balance.EVEN),
            window -> assertThat(window.balance()).isEqualTo(Balance.SKEWED),
            collected ->
                assertThat(collected)
                    .extracting(Comparison::rows, Comparison::differingColumns)
                    .containsExactly(Rows.IDENTICAL_BUT_FOR_ORDER, List.of("2 (ids)")));
    assertThat(outcome.exitCode()).isZero();
  }

  @Test
  void needsTheHook() {
    assertThat(
            unskew("compare", file("SELECT 1"), "--hiveconf", "hive.semantic.analyzer.hook=")
                .failure())
        .contains("does not run Unskew");
  }

  @Test
  void tellsApartRowsThatALooserChecksumWouldNot() {
    List<String> different =
        List.of(
            "'a', 'bc', 'd', 'e'",
            "'ab', 'c', 'd', 'e'",
            "'a', 'e', 'd', 'bc'",
            "'a', 'NULL', 'd', 'e'",
            "'a', string(NULL), 'd', 'e'");

    assertThat(different)
        .extracting(values -> digest("SELECT stack(2, " + values + ") AS (x, y)"))
        .doesNotHaveDuplicates();
    assertThat(digest("SELECT stack(2, 'd', 'e', 'a', 'bc') AS (x, y)"))
        .isEqualTo(digest("SELECT stack(2, " + different.get(0) + ") AS (x, y)"));
  }

  @Test
  void digestsEveryTypeAndForgivesOnlyRounding() {
    String others =
        ", NULL, array(1), map('a', 1), named_struct('a', 1.5), binary('a'), DATE '2026-06-01', true";
    Digest expected = digest("SELECT 0.3D" + others);

    assertThat(Comparer.judge(expected, runOf(digest("SELECT 0.1D + 0.2D" + others))))
        .isEqualTo(Rows.IDENTICAL_AFTER_ROUNDING);
    assertThat(Comparer.judge(expected, runOf(digest("SELECT 0.30001D" + others))))
        .isEqualTo(Rows.DIFFERENT);
  }

  private static List<Run> runOf(Digest digest) {
    return List.of(new Run(digest, 0, List.of(), List.of()));
  }

  private static Digest digest(String select) {
    return hive().query(Digest.sql(hive(), new ReadOnlyQuery("", select)), Digest::read).get(0);
  }

  private static Loads rowsOfTheJoin(Run run) {
    return run.joins().stream()
        .filter(loads -> loads.vertex().equals("Reducer 2"))
        .findFirst()
        .orElseThrow()
        .rows();
  }
}
