package io.unskew.cli.script;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SqlScriptTest {
  @Test
  void splitsOnlyAtSemicolonsOutsideQuotesAndComments() {
    List<SqlStatement> statements =
        parse(
            "-- a; it's\r\nSELECT ';', \"\\\";\", `a;b` /* ; */;;\r\n\r\nSELECT '--中文'\r\n-- end");

    assertThat(statements).extracting(SqlStatement::line).containsExactly(2, 4);
    assertThat(statements)
        .extracting(SqlStatement::withoutComments)
        .containsExactly("SELECT ';', \"\\\";\", `a;b`", "SELECT '--中文'");
  }

  @Test
  void keepsCommentsSinceTheyMayHoldHints() {
    assertThat(parse("/* SKEWJOIN(a) */ SELECT 1").get(0).sql()).startsWith("/* SKEWJOIN(a) */");
  }

  @Test
  void endsBeelinesCommandsWithTheirLine() {
    assertThat(
            parse(
                "# it's a note\n!set outputformat tsv2\nSELECT 1\n  # another;\nWHERE a\n!= 2;!quit"))
        .extracting(SqlStatement::summary, SqlStatement::line)
        .containsExactly(
            tuple("!set outputformat tsv2", 2),
            tuple("SELECT 1 WHERE a != 2", 3),
            tuple("!quit", 6));
  }

  @Test
  void takesAGlobInACommandForNoComment() {
    assertThat(parse("set a=/in/*/b; dfs -ls /x/*; SELECT 1 /* ; */; /* last */"))
        .extracting(SqlStatement::withoutComments)
        .containsExactly("set a=/in/*/b", "dfs -ls /x/*", "SELECT 1");
  }

  @Test
  void pinsTheTimeButNotWordsThatLookLikeIt() {
    SqlStatement statement =
        parse(
                "SELECT CURRENT_DATE, current_timestamp( ), unix_timestamp(), unix_timestamp(t), 'current_date'")
            .get(0);
    assertThat(statement.at(Instant.ofEpochSecond(7), "T").sql())
        .isEqualTo(
            "SELECT to_date('T'), CAST('T' AS TIMESTAMP), 7L, unix_timestamp(t), 'current_date'");
  }

  @Test
  void readsALongString() {
    assertThat(parse("SELECT '" + "a\\'".repeat(200_000) + "'")).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "set a=b",
        "-- why\nUSE db",
        "ADD JAR x.jar",
        "create  temporary function f as 'F'"
      })
  void takesForSessionSetUp(String sql) {
    assertThat(parse(sql).get(0).isSessionSetup()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/* SET */ DROP TABLE t",
        "CREATE FUNCTION f AS 'F'",
        "CREATE TEMPORARY TABLE t (a INT)",
        "settle"
      })
  void doesNotTakeForSessionSetUp(String sql) {
    assertThat(parse(sql).get(0).isSessionSetup()).isFalse();
  }

  @Test
  void expandsVariablesInsideVariablesButNotForever() {
    Map<String, String> session =
        Map.of("hivevar:a", "$1 ${hiveconf:b}", "hiveconf:b", "\\", "hivevar:loop", "x${loop}");
    Variables variables =
        new Variables(name -> Optional.ofNullable(session.get(name)), Map.of("MARKET", "CN"));
    assertThat(variables.expand("${env:MARKET}")).isEqualTo("CN");
    assertThatThrownBy(() -> variables.expand("${env:DAY}"))
        .hasMessageEndingWith("set the environment variable DAY");

    assertThat(variables.expand("${a} -- ${c}")).isEqualTo("$1 \\ -- ${c}");
    assertThatThrownBy(() -> variables.expand("${loop}")).hasMessage("a variable refers to itself");
  }

  private static List<SqlStatement> parse(String text) {
    return SqlScript.parse("q.sql", text, UTF_8).statements();
  }
}
