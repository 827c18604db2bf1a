package io.unskew.cli.hive;

import io.unskew.cli.user.UserError;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.apache.hive.jdbc.HiveStatement;
import org.jspecify.annotations.Nullable;

/** A session on a HiveServer2. Whatever Hive refuses becomes a {@link UserError}. */
public final class HiveClient implements AutoCloseable {
  public static final String HOOK = "io.unskew.hook.SkewJoinHook";

  private final Supplier<Connection> connector;
  private final Connection connection;
  private final Thread atExit = new Thread(this::cancel, "cancel the statement");
  private volatile @Nullable HiveStatement running;
  private volatile boolean isEnding;
  private @Nullable String database;

  /** Turns the current row of a result into a value. */
  public interface RowReader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** A query's rows, and what the server told the user while it ran. */
  public record Logged<T>(List<T> rows, List<String> log) {}

  /** A column of a table or of a result. */
  public record Column(String name, String type) {
    /** The type without its parameters: {@code decimal} for {@code decimal(8,2)}. */
    public String baseType() {
      return type.replaceFirst("[(<].*", "");
    }

    public boolean isComplex() {
      return Set.of("array", "map", "struct", "uniontype").contains(baseType());
    }
  }

  private interface Work<T> {
    T run(HiveStatement statement) throws SQLException;
  }

  public HiveClient(Supplier<Connection> connector) {
    this.connector = connector;
    this.connection = connector.get();
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  /** Another session on the same server, in which nothing is set yet. */
  public HiveClient newSession() {
    return new HiveClient(connector);
  }

  /** A server would otherwise run the statement to its end for nobody. */
  private void cancel() {
    isEnding = true;
    HiveStatement statement = running;
    try {
      if (statement != null) {
        statement.cancel();
      }
    } catch (SQLException alreadyGone) {
      // The JVM is ending, and nobody is left to tell.
    }
  }

  public void execute(String sql) {
    database = null;
    withStatement(statement -> statement.execute(sql));
  }

  public String currentDatabase() {
    if (database == null) {
      database = lines("SELECT current_database()").get(0);
    }
    return database;
  }

  public <T> List<T> query(String sql, RowReader<T> reader) {
    return withStatement(statement -> readAll(statement.executeQuery(sql), reader));
  }

  /** The first column of each row. */
  public List<String> lines(String sql) {
    return query(sql, row -> row.getString(1));
  }

  public <T> Logged<T> queryWithLog(String sql, RowReader<T> reader) {
    return withStatement(
        statement -> {
          List<T> rows = readAll(statement.executeQuery(sql), reader);
          List<String> log = new ArrayList<>();
          List<String> page;
          do {
            page = statement.getQueryLog();
          } while (log.addAll(page));
          return new Logged<>(rows, log);
        });
  }

  /** The columns of a query's result. */
  public List<Column> columns(String sql) {
    return withStatement(
        statement -> {
          ResultSetMetaData result = statement.executeQuery(sql).getMetaData();
          List<Column> columns = new ArrayList<>();
          for (int i = 1; i <= result.getColumnCount(); i++) {
            columns.add(new Column(result.getColumnName(i), result.getColumnTypeName(i)));
          }
          return columns;
        });
  }

  /** The session's value of a setting, or of a variable such as {@code hivevar:day}. */
  public Optional<String> setting(String name) {
    // Hive answers "undefined" for an unknown setting, but fails for an unknown variable.
    return attempt(() -> String.join("\n", lines("SET " + name)))
        .filter(answer -> answer.contains("="))
        .map(answer -> answer.substring(answer.indexOf('=') + 1));
  }

  /** For a question that the command can do without: empty if Hive refuses it. */
  public <T> Optional<T> attempt(Supplier<T> question) {
    try {
      return Optional.of(question.get());
    } catch (UserError refused) {
      return Optional.empty();
    }
  }

  public boolean hasHook() {
    return setting("hive.semantic.analyzer.hook").orElse("").contains(HOOK);
  }

  @Override
  public void close() {
    if (isEnding) {
      return;
    }
    Runtime.getRuntime().removeShutdownHook(atExit);
    try {
      connection.close();
    } catch (SQLException e) {
      throw new UserError(HiveErrors.ofStatement(e), e);
    }
  }

  private <T> T withStatement(Work<T> work) {
    try (HiveStatement statement = (HiveStatement) connection.createStatement()) {
      running = statement;
      if (isEnding) {
        throw new UserError("the command was interrupted");
      }
      return work.run(statement);
    } catch (SQLException e) {
      throw new UserError(HiveErrors.ofStatement(e), e);
    } finally {
      running = null;
    }
  }

  private static <T> List<T> readAll(ResultSet result, RowReader<T> reader) throws SQLException {
    List<T> rows = new ArrayList<>();
    while (result.next()) {
      rows.add(reader.read(result));
    }
    return rows;
  }
}
