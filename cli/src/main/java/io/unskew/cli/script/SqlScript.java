package io.unskew.cli.script;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** The statements of a SQL file. */
public record SqlScript(String name, List<SqlStatement> statements) {
  public static SqlScript read(Path file) {
    return parse(file.toString(), TextFiles.read(file));
  }

  public static SqlScript parse(String name, String content) {
    String text = content.replaceAll("\r\n?", "\n") + "\n;";
    List<SqlStatement> statements = new ArrayList<>();
    int start = 0;
    int line = 1;
    for (Token token : Token.scan(text)) {
      if (token.kind() == Token.Kind.UNCLOSED) {
        int at = line + lineBreaks(text.substring(start, token.start()));
        throw new UserError(name + ":" + at + ": this " + token.text() + " is never closed");
      }
      if (token.is(";")) {
        String sql = text.substring(start, token.start());
        List<Token> code = Token.code(sql);
        if (!code.isEmpty()) {
          int firstLine = line + lineBreaks(sql.substring(0, code.get(0).start()));
          statements.add(new SqlStatement(firstLine, sql.strip()));
        }
        line += lineBreaks(sql);
        start = token.end();
      }
    }
    if (statements.isEmpty()) {
      throw new UserError(name + " holds no SQL statement");
    }
    return new SqlScript(name, statements);
  }

  /**
   * Goes through the statements in order. Those that only set up the session are run; the others go
   * to {@code action}, with their variables filled in. A failure names its line.
   */
  public void play(HiveClient hive, Consumer<SqlStatement> action) {
    Variables variables = new Variables(hive::setting);
    for (SqlStatement written : statements) {
      try {
        SqlStatement statement = new SqlStatement(written.line(), variables.expand(written.sql()));
        if (statement.isSessionSetup()) {
          hive.execute(statement.withoutComments());
        } else {
          action.accept(statement);
        }
      } catch (UserError e) {
        throw new UserError(name + ":" + written.line() + ": " + e.getMessage(), e);
      }
    }
  }

  private static int lineBreaks(String text) {
    return (int) text.chars().filter(c -> c == '\n').count();
  }
}
