package io.unskew.it.servers;

import io.unskew.embedded.EmbeddedServer;
import io.unskew.embedded.TaskHistory;
import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.ServerLog;
import io.unskew.it.TestHive;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.apache.hive.jdbc.HiveStatement;

/** A JDBC session, which sees what Beeline would: rows and the operation log. */
final class Client implements AutoCloseable {
  private final TestHive hive;
  private final Connection connection;

  Client(TestHive hive, Connection connection) {
    this.hive = hive;
    this.connection = connection;
  }

  Client(TestHive hive, EmbeddedServer server, String user) throws SQLException {
    this(hive, server.connect(user));
  }

  Client(TestHive hive, String user) throws SQLException {
    this(hive, hive.server(), user);
  }

  Client set(String... settings) throws SQLException {
    for (String setting : settings) {
      run("SET " + setting);
    }
    return this;
  }

  Outcome run(String sql) throws SQLException {
    TaskHistory history = hive.embedded().watchTasks();
    ServerLog serverLog = new ServerLog(hive.embedded());
    try (HiveStatement statement = (HiveStatement) connection.createStatement()) {
      List<String> rows = statement.execute(sql) ? rows(statement.getResultSet()) : List.of();
      String log = String.join("\n", statement.getQueryLog(false, 10_000));
      return new Outcome(
          rows, log.replaceAll("(?m)^INFO +: ", ""), serverLog.auditEntries(), history.tasks());
    }
  }

  /** Runs a query with the hook off, and then in the mode that the session had. */
  Comparison query(String sql) throws SQLException {
    String mode = run("SET unskew.mode").text();
    Outcome stock = set("unskew.mode=off").run(sql);
    return new Comparison(stock, set(mode.contains("=") ? mode : "unskew.mode=on").run(sql));
  }

  /** Returns whether the cancellation came in time. */
  boolean cancelAfter(Duration delay, String sql) throws SQLException, InterruptedException {
    try (HiveStatement statement = (HiveStatement) connection.createStatement()) {
      statement.executeAsync(sql);
      Thread.sleep(delay.toMillis());
      boolean isRunning = statement.hasMoreLogs();
      statement.cancel();
      return isRunning;
    }
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }

  private static List<String> rows(ResultSet result) throws SQLException {
    List<String> rows = new ArrayList<>();
    int columns = result.getMetaData().getColumnCount();
    while (result.next()) {
      StringJoiner row = new StringJoiner("\t");
      for (int column = 1; column <= columns; column++) {
        row.add(Objects.toString(result.getString(column), "NULL"));
      }
      rows.add(row.toString());
    }
    return rows;
  }
}
