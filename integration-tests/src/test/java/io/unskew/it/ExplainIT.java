package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.difflib.DiffUtils;
import com.github.difflib.UnifiedDiffUtils;
import io.unskew.verdict.Rewrite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What EXPLAIN shows. */
class ExplainIT {
  private static final String AGGREGATE =
      "SELECT p.category, sum(o.amount) FROM orders o JOIN products p ON o.product = p.product GROUP BY p.category";

  private final TestHive hive = Shop.open();

  /** Each file holds the difference between two plans. {@code -Dplans.update} writes them anew. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "salt-null-keys | salt | SELECT o.id, c.name FROM orders o LEFT JOIN customers c ON o.customer = c.customer",
        "bypass-aggregate | bypass | " + AGGREGATE,
        "even-join | auto | SELECT o.id, s.shift FROM orders o JOIN slots s ON o.slot = s.slot"
      })
  void changesThePlanAsRecorded(String name, String remedy, String sql) throws IOException {
    assertChangesAsRecorded(name, sql, "unskew.remedy=" + remedy);
  }

  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"HASH_JOIN", "BLOCK_SORT", "STITCH"})
  void eachRemedyChangesThePlanAsRecorded(Rewrite remedy) throws IOException {
    Clicks.open();
    assertChangesAsRecorded(
        remedy.toString(), Example.of(remedy).sql(), Example.of(remedy).settings());
  }

  private void assertChangesAsRecorded(String name, String sql, String... settings)
      throws IOException {
    List<String> stock = stable(hive.explain(sql, TestHive.with(settings, "unskew.mode=off")));
    List<String> hooked = stable(hive.explain(sql, settings));
    List<String> diff =
        UnifiedDiffUtils.generateUnifiedDiff(
            "stock Hive", "with Unskew", stock, DiffUtils.diff(stock, hooked), 3);
    Path recorded =
        Path.of(System.getProperty("root.dir"), "integration-tests/src/test/plans", name + ".diff");
    if (Boolean.getBoolean("plans.update")) {
      Files.write(recorded, diff);
    }

    assertThat(recorded).hasContent(String.join("\n", diff));
  }

  /** Without what varies between runs, and without indentation, which one new operator shifts. */
  private static List<String> stable(String plan) {
    return plan.lines()
        .map(String::strip)
        .filter(line -> !line.matches("(Dag(Id|Name)|Statistics|minReductionHashAggr):.*|"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "EXTENDED", "FORMATTED", "VECTORIZATION", "VECTORIZATION DETAIL", "ANALYZE"})
  void everyFormShowsTheChangeAndNoKey(String form) {
    for (String userLevel : List.of("true", "false")) {
      String settings = "hive.explain.user=" + userLevel;
      assertShowsTheSalt(hive.run("EXPLAIN " + form + " " + Shop.JOIN, settings).text());
      assertThat(
              hive.run("EXPLAIN " + form + " " + AGGREGATE, settings, "unskew.remedy=bypass")
                  .text())
          .contains("Hot Row Bypass", "Hot Key Join", "Dimension Replication", " by bypass")
          .doesNotContain("best-seller");
    }
  }

  /** The greatest of doubles keeps the tail in row mode. */
  @ParameterizedTest
  @CsvSource({"salt, sum(", "bypass, sum(", "salt, max(1D * ", "bypass, max(1D * "})
  @Tag("long")
  void everyFormOfVectorizationWorksWhereStockHivesDoes(String remedy, String aggregate) {
    for (String format : List.of("", "FORMATTED", "EXTENDED")) {
      for (String only : List.of("", "ONLY")) {
        for (String level : List.of("SUMMARY", "OPERATOR", "EXPRESSION", "DETAIL")) {
          String sql =
              "EXPLAIN %s VECTORIZATION %s %s %s"
                  .formatted(format, only, level, AGGREGATE.replace("sum(", aggregate));
          Outcome explained = hive.run(sql, "unskew.remedy=" + remedy);
          assertThat(explained.changedVertices()).as(sql).hasSize(1);
          assertThat(explained.text())
              .as(sql)
              .contains(
                  level.equals("SUMMARY")
                      ? "Map 1"
                      : remedy.equals("salt") ? "Salted Reduce Sink" : "Hot Key Join");
        }
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"salt, true", "salt, false", "bypass, true", "bypass, false"})
  void analyzeShowsTheRowsThatEachOperatorEmitted(String remedy, boolean hashJoin) {
    String[] settings = {
      "unskew.remedy=" + remedy, "unskew.hash.join=" + hashJoin, "hive.explain.user=false"
    };
    Outcome run = hive.run(Shop.JOIN, settings);
    String plan = hive.run("EXPLAIN ANALYZE " + Shop.JOIN, settings).text();

    // The best seller has two rows among the products.
    long hot = 2 * run.counter("ROWS_BYPASSED");
    List<Long> expected =
        hot == 0 ? List.of((long) run.rows().size()) : List.of(hot, run.rows().size() - hot);
    assertThat(rowCounts(plan, "(Hot Key|Spilling Hash|Merge) Join( Operator)?"))
        .isEqualTo(expected);
    assertThat(rowCounts(plan, "File Output Operator")).isEqualTo(expected);
    assertThat(rowCounts(plan, "Reduce Output Operator").get(0))
        .isEqualTo(Shop.ORDERS - run.counter("ROWS_BYPASSED"));
  }

  private static List<Long> rowCounts(String plan, String operator) {
    return Pattern.compile(
            "(?m)^ *" + operator + "$(?s:.*?)Statistics: Num rows: \\d+/?(?<rows>\\d*)")
        .matcher(plan)
        .results()
        .map(line -> Long.valueOf("0" + line.group(line.groupCount())))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void userLevelStaysUserLevel(String remedy) {
    assertThat(
            hive.run("EXPLAIN " + AGGREGATE, "hive.explain.user=true", "unskew.remedy=" + remedy)
                .text())
        .contains("Vertex dependency in")
        .doesNotContain("STAGE PLANS");
  }

  @Test
  void showsTheChangeOverJdbc() throws SQLException {
    StringJoiner plan = new StringJoiner("\n");
    try (Connection connection = hive.server().connect("hive");
        Statement statement = connection.createStatement();
        ResultSet lines = statement.executeQuery("EXPLAIN " + Shop.JOIN)) {
      while (lines.next()) {
        plan.add(lines.getString(1));
      }
    }

    assertShowsTheSalt(plan.toString());
  }

  private static void assertShowsTheSalt(String plan) {
    assertThat(plan)
        .contains(
            "Salted Reduce Sink", "Dimension Replication", "a sample of 20,000 rows", "1 (36%)")
        .containsPattern("3\\.\\d\\dx the mean .* before, .* 1\\.0\\dx the mean .* after")
        .doesNotContain("best-seller");
  }

  @ParameterizedTest
  @ValueSource(strings = {"DEPENDENCY", "AUTHORIZATION", "CBO", "LOGICAL", "AST"})
  void formsWithoutOperatorsAreNotProbed(String form) {
    assertThat(hive.run("EXPLAIN " + form + " " + Shop.JOIN).messages()).isEmpty();
  }

  @Test
  void aSmallJoinShowsHivesOwnPlan() {
    assertThat(stable(hive.explain(Shop.JOIN, "unskew.min.rows=1000000")))
        .isEqualTo(stable(hive.explain(Shop.JOIN, "unskew.mode=off")));
  }
}
