package io.unskew.cli.script;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.lang3.StringUtils;

/** The statements of a SQL file, split as Beeline splits them. */
public record SqlScript(String name, List<SqlStatement> statements, Charset encoding) {

  /**
   * Deals with a statement, or else says why it is passed over. It throws a {@link UserError} if
   * the statement fails.
   */
  public interface Action {
    Optional<String> take(SqlStatement statement);
  }

  public static SqlScript read(Path file, Charset encoding) {
    return parse(file.toString(), TextFiles.read(file, encoding), encoding);
  }

  public static SqlScript parse(String name, String content, Charset encoding) {
    String text = content.replaceAll("\r\n?", "\n");
    List<SqlStatement> statements = new ArrayList<>();
    int line = 1;
    for (int start = 0; start < text.length(); ) {
      List<Token> tokens = Token.ofStatement(text, start);
      if (tokens.isEmpty()) {
        break;
      }
      int end = tokens.get(tokens.size() - 1).end();
      List<Token> code =
          tokens.stream()
              .filter(token -> token.kind() != Token.Kind.COMMENT && !token.is(";"))
              .toList();
      if (!code.isEmpty()) {
        // Hive knows no comment that begins with a #.
        List<Token> forBeeline =
            tokens.stream()
                .filter(
                    token ->
                        token.is(";")
                            || (token.kind() == Token.Kind.COMMENT
                                && token.text().strip().startsWith("#")))
                .toList();
        String sql = Token.blank(text.substring(start, end), start, forBeeline).strip();
        statements.add(
            SqlStatement.of(name, line + lineBreaks(text, start, code.get(0).start()), sql));
      }
      line += lineBreaks(text, start, end);
      start = end;
    }
    return new SqlScript(name, statements, encoding);
  }

  private static int lineBreaks(String text, int from, int to) {
    return StringUtils.countMatches(text.subSequence(from, to), '\n');
  }

  /** Such as "Line 3", with the file's name unless it is the one that the report is about. */
  public static String place(String file, int line, String mainFile) {
    return file.equals(mainFile) ? "Line " + line : file + ", line " + line;
  }

  /**
   * Goes through the statements in order, and through the files that they call. Those that only set
   * up the session are run; the others go to {@code action}, with their variables filled in.
   *
   * @return those that failed or were passed over
   */
  public List<PassedOver> play(HiveClient hive, Action action) {
    return play(hive, action, Set.of());
  }

  private List<PassedOver> play(HiveClient hive, Action action, Set<Path> callers) {
    Set<Path> open = new HashSet<>(callers);
    open.add(Path.of(name).toAbsolutePath().normalize());
    List<PassedOver> left = new ArrayList<>();
    Variables variables = new Variables(hive::setting, System.getenv());
    for (SqlStatement written : statements) {
      try {
        requireClosed(written);
        SqlStatement statement = written.as(variables.expand(written.sql()));
        Optional<String> called = calledFile(statement);
        if (called.isPresent()) {
          Path file = find(called.get());
          if (open.contains(file.toAbsolutePath().normalize())) {
            throw new UserError(file + " calls itself");
          }
          left.addAll(read(file, encoding).play(hive, action, open));
        } else if (statement.firstWord().startsWith("!")) {
          left.add(PassedOver.of(statement, "it is a command for Beeline", false));
        } else if (statement.isSessionSetup()) {
          hive.execute(statement.withoutComments());
        } else {
          action
              .take(statement)
              .ifPresent(reason -> left.add(PassedOver.of(statement, reason, false)));
        }
      } catch (UserError e) {
        left.add(PassedOver.of(written, e.getMessage(), true));
      }
    }
    return left;
  }

  private static void requireClosed(SqlStatement statement) {
    List<Token> code = Token.code(statement.sql());
    for (Token token : code) {
      if (token.kind() == Token.Kind.UNCLOSED) {
        int line =
            statement.line() + lineBreaks(statement.sql(), code.get(0).start(), token.start());
        throw new UserError(
            "the "
                + token.text()
                + " in line "
                + line
                + " is never closed, so the rest of the file is not read");
      }
    }
  }

  private static Optional<String> calledFile(SqlStatement statement) {
    if (statement.firstWord().startsWith("!RUN ")) {
      return Optional.of(
          StringUtils.removeEnd(
              statement.withoutComments().substring("!run ".length()).strip(), ";"));
    }
    return statement.firstWord().equals("SOURCE")
        ? Optional.of(statement.argument())
        : Optional.empty();
  }

  /** Beeline looks in the current folder, from which a job's script is mostly run. */
  private Path find(String file) {
    try {
      return Files.exists(Path.of(file)) ? Path.of(file) : Path.of(name).resolveSibling(file);
    } catch (InvalidPathException e) {
      throw new UserError("cannot read " + file + ": " + e.getReason(), e);
    }
  }
}
