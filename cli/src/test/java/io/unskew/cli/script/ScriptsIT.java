package io.unskew.cli.script;

import static io.unskew.cli.TestServer.file;
import static io.unskew.cli.TestServer.hive;
import static io.unskew.cli.TestServer.unskew;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.unskew.cli.Outcome;
import io.unskew.cli.explain.ExplainReport;
import io.unskew.cli.explain.Explanation;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts as they are found in ETL repositories. */
class ScriptsIT {
  private static final String JOIN =
      "SELECT o.order_id, p.category FROM orders o JOIN products p ON o.product_id = p.product_id";

  @TempDir private Path folder;

  private static ExplainReport explain(String... args) {
    return unskew(
            Stream.concat(Stream.of("explain", "--json"), Stream.of(args)).toArray(String[]::new))
        .json(ExplainReport.class);
  }

  private static List<Integer> curedLines(ExplainReport report) {
    return report.statements().stream()
        .filter(
            statement ->
                statement.joins().stream().anyMatch(join -> join.outcome().equals("cured")))
        .map(Explanation::line)
        .toList();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "CREATE TABLE IF NOT EXISTS accounts AS %s",
        "CREATE EXTERNAL TABLE default.accounts LOCATION '/' AS %s",
        "explain extended %s",
        "EXPLAIN ANALYZE %s",
        "CREATE TABLE t_new AS FROM orders o JOIN products p ON o.product_id = p.product_id SELECT o.order_id, p.category",
        "set hivevar:src=/in/*/part; %s /* last */"
      })
  void findsTheJoin(String form) {
    assertThat(curedLines(explain(file(form.formatted(JOIN))))).containsExactly(1);
  }

  @Test
  void losesNoResultToAStatementThatFails() {
    String script =
        file("SELECT * FROM nowhere;\n!set x y\n" + JOIN + ";\nSELEC 1;\nSELECT\n'a;\n" + JOIN);
    ExplainReport report = explain(script);
    assertThat(curedLines(report)).containsExactly(3);
    assertThat(report.skipped())
        .extracting(PassedOver::line, PassedOver::failed)
        .containsExactly(tuple(1, true), tuple(2, false), tuple(4, true), tuple(5, true));
    assertThat(unskew("explain", script).failure()).contains("the ' in line 6 is never closed");
  }

  @Test
  void followsItsOwnTablesAndTouchesNoneOfTheUsers() {
    hive().execute("CREATE TABLE yesterday AS SELECT 1 AS marker");
    List<String> tables = hive().lines("SHOW TABLES");
    String script =
"""
        DROP TABLE IF EXISTS yesterday;
        CREATE TABLE yesterday STORED AS ORC AS SELECT * FROM orders WHERE quantity > 1;
        SELECT yesterday.*, p.category FROM yesterday JOIN products p ON yesterday.product_id = p.product_id;
        CREATE TABLE parts (order_id BIGINT COMMENT 'id', product_id STRING) PARTITIONED BY (day STRING);
        INSERT OVERWRITE TABLE parts PARTITION (day = '1') SELECT order_id, product_id FROM default.`Yesterday` y;
        CREATE VIEW seen AS SELECT * FROM parts;
        WITH yesterday AS (SELECT * FROM seen) SELECT y.order_id, p.category FROM yesterday y JOIN products p ON y.product_id = p.product_id;

""";
    ExplainReport report = explain(file(script));
    assertThat(report.skipped()).noneMatch(PassedOver::failed);
    assertThat(curedLines(report)).containsExactly(3, 7);
    assertThat(hive().lines("SHOW TABLES")).isEqualTo(tables);
    assertThat(hive().lines("SELECT * FROM yesterday")).containsExactly("1");
  }

  @Test
  void runsNoInsertThatAlsoWritesAUsersTableAndNoneThatIsTooLarge() {
    hive().execute("CREATE TABLE precious (id BIGINT)");
    String script =
        file(
            """
            CREATE TABLE mine (id BIGINT);
            FROM orders INSERT INTO mine SELECT order_id INSERT INTO precious SELECT order_id;
            SELECT * FROM mine;
            CREATE TABLE large AS SELECT * FROM orders;
            SELECT * FROM large;
            """);
    assertThat(explain(script, "--stage-rows", "100").skipped())
        .filteredOn(PassedOver::failed)
        .extracting(PassedOver::reason)
        .satisfiesExactly(
            mixed -> assertThat(mixed).endsWith("line 2 writes it together with another table"),
            large -> assertThat(large).contains("more than --stage-rows allows"));
    assertThat(hive().lines("SELECT * FROM precious")).isEmpty();
  }

  @Test
  void ranksTheStatementsOfAFolderAndKeepsTheirSessionsApart() throws IOException {
    Charset gbk = Charset.forName("GBK");
    Files.writeString(
        folder.resolve("a.hql"),
        "-- 每日订单\nsource params.txt;\n" + JOIN + " WHERE o.order_id % ${n} = 0;\nsource a.hql",
        gbk);
    Files.writeString(folder.resolve("params.txt"), "set hivevar:n=2;");
    Files.writeString(
        Files.createDirectory(folder.resolve("more")).resolve("b.SQL"), JOIN + ";\nSELECT ${n};");
    ExplainReport report = explain(folder.toString(), "--encoding", "GBK");
    assertThat(report.ranking())
        .extracting(saving -> Path.of(saving.file()).getFileName().toString())
        .containsExactly("b.SQL", "a.hql");
    assertThat(report.skipped())
        .extracting(PassedOver::reason)
        .satisfiesExactly(
            loop -> assertThat(loop).endsWith("a.hql calls itself"),
            leak -> assertThat(leak).startsWith("${n} has no value"));
    Outcome asUtf8 = unskew("explain", folder.toString());
    assertThat(asUtf8.failure()).contains("name the right one with --encoding", "b.SQL, line 1");
  }
}
