package io.unskew.cli.script;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.user.UserError;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * Picks out the statements that read rows, as Hive's parser sees them, and hands them on in a form
 * that compiles although nothing before them was run.
 */
public final class Queries implements SqlScript.Action {
  /**
   * The server's grammar may be another than this parser's, so it gets to judge a statement that
   * begins so.
   */
  private static final Set<String> OPENINGS =
      Set.of("SELECT", "WITH", "FROM", "INSERT", "MERGE", "UPDATE", "DELETE", "(");

  /** Hive runs these without parsing them. */
  private static final Set<String> COMMANDS =
      Set.of("DFS", "LIST", "RELOAD", "COMPILE", "QUIT", "EXIT");

  private final StandIns standIns;
  private final Consumer<SqlStatement> reader;

  /** See {@link StandIns} for {@code mostStagedRows}. */
  public Queries(HiveClient hive, long mostStagedRows, Consumer<SqlStatement> reader) {
    this.standIns = new StandIns(hive, mostStagedRows);
    this.reader = reader;
  }

  @Override
  public Optional<String> take(SqlStatement statement) {
    Optional<Syntax> parsed = Syntax.ofStatement(statement.sql());
    if (parsed.isEmpty()) {
      return takeUnparsed(statement);
    }
    Syntax syntax = parsed.get();
    if (syntax.is(HiveParser.TOK_EXPLAIN)) {
      List<Token> code = Token.code(statement.sql());
      List<Token> prefix =
          code.stream()
              .takeWhile(
                  token ->
                      !token.is("CREATE")
                          && !OPENINGS.contains(token.text().toUpperCase(Locale.ROOT)))
              .toList();
      return prefix.size() == code.size()
          ? Optional.of("it holds no query")
          : take(statement.as(Token.blank(statement.sql(), prefix)));
    }
    if (syntax.is(HiveParser.TOK_DROPTABLE, HiveParser.TOK_DROPVIEW)) {
      standIns.drop(syntax.at(0));
    } else if (syntax.is(HiveParser.TOK_CREATETABLE, HiveParser.TOK_CREATEVIEW)) {
      return takeDefinition(statement, syntax);
    } else if (syntax.is(
        HiveParser.TOK_QUERY,
        HiveParser.TOK_MERGE,
        HiveParser.TOK_UPDATE_TABLE,
        HiveParser.TOK_DELETE_FROM)) {
      SqlStatement staged = standIns.in(statement, syntax);
      standIns.noteWrites(staged, syntax);
      reader.accept(staged);
      return Optional.empty();
    } else if (syntax.is(
        HiveParser.TOK_LOAD, HiveParser.TOK_ALTERTABLE, HiveParser.TOK_TRUNCATETABLE)) {
      standIns.noteOtherChange(statement, syntax);
    }
    return Optional.of("it holds no query");
  }

  private Optional<String> takeDefinition(SqlStatement statement, Syntax syntax) {
    if (syntax.child(HiveParser.TOK_QUERY).isEmpty()) {
      standIns.define(statement, syntax, Optional.empty());
      return Optional.of("it holds no query");
    }
    SqlStatement staged = standIns.in(statement, syntax);
    standIns.define(statement, syntax, ReadOnlyQuery.ofNewTable(staged));
    if (syntax.is(HiveParser.TOK_CREATEVIEW)) {
      return Optional.of("a view's query is reported where the view is read");
    }
    reader.accept(underAnUnusedName(staged));
    return Optional.empty();
  }

  /**
   * A nightly job's target is there from the night before, and Hive would then plan nothing, or
   * refuse.
   */
  private static SqlStatement underAnUnusedName(SqlStatement create) {
    Syntax syntax = Syntax.ofStatement(create.sql()).orElseThrow();
    StringBuilder sql = new StringBuilder(create.sql());
    syntax
        .child(HiveParser.TOK_TABLELOCATION)
        .ifPresent(location -> sql.delete(location.start(), location.end()));
    Syntax name = syntax.at(0);
    String database = name.children().size() == 2 ? Sql.name(name.at(0).identifier()) + "." : "";
    return create.as(
        sql.replace(name.start(), name.end(), database + "unskew_never_made").toString());
  }

  private Optional<String> takeUnparsed(SqlStatement statement) {
    if (OPENINGS.contains(statement.firstWord())) {
      reader.accept(statement);
      return Optional.empty();
    }
    return Optional.of(statement)
        .filter(any -> any.firstWord().equals("CREATE"))
        .flatMap(ReadOnlyQuery::ofNewTable)
        .map(this::take)
        .orElseGet(() -> notSql(statement));
  }

  private static Optional<String> notSql(SqlStatement statement) {
    if (COMMANDS.contains(statement.firstWord())) {
      return Optional.of("it holds no query");
    }
    throw new UserError("Hive's parser cannot read it");
  }
}
