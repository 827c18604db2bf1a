package io.unskew.cli.script;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadOnlyQueryTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT 'insert' FROM t                                                   | SELECT 'insert' FROM t
          insert overwrite table d.t partition (p='select', q) select a from s     | select a from s
          INSERT INTO t (a, b) (SELECT 1, 2) UNION ALL (SELECT 3, 4)               | (SELECT 1, 2) UNION ALL (SELECT 3, 4)
          INSERT OVERWRITE DIRECTORY '/x' STORED AS ORC /* hint */ SELECT a FROM s | /* hint */ SELECT a FROM s
          FROM s INSERT INTO t SELECT a INSERT INTO u SELECT b WHERE c             | FROM s SELECT a + FROM s SELECT b WHERE c
          CREATE TABLE t STORED AS ORC AS WITH c AS (SELECT 1) SELECT * FROM c     | SELECT * FROM c
          """)
  void findsTheSelect(String statement, String bodies) {
    assertThat(in(statement).stream().map(ReadOnlyQuery::body).collect(joining(" + ")))
        .isEqualToNormalizingWhitespace(bodies);
  }

  @Test
  void keepsTheWithClauseApart() {
    assertThat(
            in(
                "WITH a AS (SELECT (1) n WHERE 1 IN (1)), b (x) AS (SELECT 2)  INSERT INTO t SELECT * FROM b"))
        .containsExactly(
            new ReadOnlyQuery(
                "WITH a AS (SELECT (1) n WHERE 1 IN (1)), b (x) AS (SELECT 2)  ",
                "SELECT * FROM b"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO t VALUES (1)",
        "DELETE FROM t WHERE a IN (SELECT 1)",
        "UPDATE t SET a = 1",
        "MERGE INTO t USING (SELECT 1 a) s ON t.a = s.a WHEN NOT MATCHED THEN INSERT VALUES (1)",
        "WITH c AS (SELECT 1) DELETE FROM t",
        "CREATE TABLE t (a INT)",
        "TRUNCATE TABLE t",
        "WITH"
      })
  void refuses(String statement) {
    assertThat(in(statement)).isEmpty();
  }

  private static List<ReadOnlyQuery> in(String sql) {
    return ReadOnlyQuery.in(SqlStatement.of("q.sql", 1, sql));
  }
}
