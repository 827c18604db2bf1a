package io.unskew.cli.script;

import io.unskew.cli.hive.Sql;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * One statement of a file, with its comments, which may hold hints.
 *
 * @param summary its beginning as the user wrote it, on one line
 */
public record SqlStatement(String file, int line, String sql, String summary) {
  private static final int SUMMARY_LENGTH = 54;

  /** Hive runs these without parsing them. */
  private static final Set<String> SESSION_COMMANDS = Set.of("SET", "RESET", "ADD");

  static SqlStatement of(String file, int line, String sql) {
    String text = withoutComments(sql).replaceAll("\\s+", " ");
    return new SqlStatement(
        file,
        line,
        sql,
        text.length() > SUMMARY_LENGTH ? text.substring(0, SUMMARY_LENGTH) + "..." : text);
  }

  /** The same statement, as it is to be sent. */
  SqlStatement as(String otherSql) {
    return new SqlStatement(file, line, otherSql, summary);
  }

  /** Whether it changes only the session, and so may be run as it stands. */
  boolean isSessionSetup() {
    return SESSION_COMMANDS.contains(firstWord())
        || (Set.of("USE", "CREATE", "DROP").contains(firstWord())
            && Syntax.ofStatement(sql).filter(SqlStatement::setsUpTheSession).isPresent());
  }

  private static boolean setsUpTheSession(Syntax statement) {
    return statement.is(
            HiveParser.TOK_SWITCHDATABASE, HiveParser.TOK_CREATEMACRO, HiveParser.TOK_DROPMACRO)
        || (statement.is(HiveParser.TOK_CREATEFUNCTION, HiveParser.TOK_DROPFUNCTION)
            && statement.child(HiveParser.TOK_TEMPORARY).isPresent());
  }

  /** In capitals. */
  String firstWord() {
    return Token.code(sql).stream()
        .map(token -> token.text().toUpperCase(Locale.ROOT))
        .findFirst()
        .orElse("");
  }

  /** What follows the first word. */
  String argument() {
    return withoutComments().substring(firstWord().length()).strip();
  }

  /** Hive takes a comment in a SET for a part of the value. */
  String withoutComments() {
    return withoutComments(sql);
  }

  private static String withoutComments(String sql) {
    return Token.blank(sql, Token.comments(sql)).strip();
  }

  /** With the current time and date as constants, so that two runs can agree. */
  public SqlStatement at(Instant time, String timestamp) {
    List<Token> code = Token.code(sql);
    StringBuilder text = new StringBuilder(sql);
    for (int i = code.size() - 1; i >= 0; i--) {
      boolean called = i + 2 < code.size() && code.get(i + 1).is("(") && code.get(i + 2).is(")");
      String constant =
          switch (code.get(i).text().toLowerCase(Locale.ROOT)) {
            case "current_timestamp" -> "CAST(" + Sql.string(timestamp) + " AS TIMESTAMP)";
            case "current_date" -> "to_date(" + Sql.string(timestamp) + ")";
            case "unix_timestamp" -> called ? time.getEpochSecond() + "L" : "";
            default -> "";
          };
      if (!constant.isEmpty()) {
        text.replace(code.get(i).start(), code.get(called ? i + 2 : i).end(), constant);
      }
    }
    return as(text.toString());
  }
}
