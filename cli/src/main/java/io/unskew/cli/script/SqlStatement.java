package io.unskew.cli.script;

import static java.util.stream.Collectors.joining;

import java.util.regex.Pattern;

/** One statement of a file, with its comments, which may hold hints. */
public record SqlStatement(int line, String sql) {
  private static final Pattern SESSION_SETUP =
      Pattern.compile(
          "(?i)(SET|RESET|USE|ADD|(CREATE|DROP) TEMPORARY (FUNCTION|MACRO))\\b.*", Pattern.DOTALL);
  private static final Pattern READS_ROWS =
      Pattern.compile(
          "(?i)(\\(|(SELECT|WITH|FROM|INSERT|MERGE|UPDATE|DELETE)\\b|CREATE (\\w+ )*TABLE .* AS (SELECT|WITH|\\( SELECT)\\b).*",
          Pattern.DOTALL);
  private static final int SUMMARY_LENGTH = 54;

  /** Whether it changes only the session, and so may be run as it stands. */
  public boolean isSessionSetup() {
    return SESSION_SETUP.matcher(words()).matches();
  }

  public boolean hasQuery() {
    return READS_ROWS.matcher(words()).matches();
  }

  /** Its beginning, on one line. */
  public String summary() {
    String line = withoutComments().replaceAll("\\s+", " ");
    return line.length() > SUMMARY_LENGTH ? line.substring(0, SUMMARY_LENGTH) + "..." : line;
  }

  /** Hive takes a comment in a SET for a part of the value. */
  String withoutComments() {
    return Token.blank(sql, Token.comments(sql)).strip();
  }

  private String words() {
    return Token.code(sql).stream().map(Token::text).collect(joining(" "));
  }
}
