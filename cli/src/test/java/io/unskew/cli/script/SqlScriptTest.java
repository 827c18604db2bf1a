package io.unskew.cli.script;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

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
  void namesTheLineOfAnUnclosedQuote() {
    assertThatThrownBy(() -> parse("SELECT 1;\nSELECT\n'a;"))
        .hasMessage("q.sql:3: this ' is never closed");
  }

  @Test
  void refusesAFileOfComments() {
    assertThatThrownBy(() -> parse("-- nothing\n;")).hasMessage("q.sql holds no SQL statement");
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
    Variables variables = new Variables(name -> Optional.ofNullable(session.get(name)));

    assertThat(variables.expand("${a} -- ${c}")).isEqualTo("$1 \\ -- ${c}");
    assertThatThrownBy(() -> variables.expand("${loop}")).hasMessage("a variable refers to itself");
  }

  private static List<SqlStatement> parse(String text) {
    return SqlScript.parse("q.sql", text).statements();
  }
}
