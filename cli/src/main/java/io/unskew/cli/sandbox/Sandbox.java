package io.unskew.cli.sandbox;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.TextFiles;
import io.unskew.embedded.EmbeddedServer;
import java.sql.SQLException;
import java.util.Map;

/** A HiveServer2 on loopback, with the hook and the sample tables. */
public final class Sandbox {
  public static final int DEFAULT_ROWS = 100_000;

  /** Thresholds scaled down with the data, so that Hive plans as it would on large tables. */
  public static final Map<String, String> SETTINGS =
      Map.of(
          "hive.auto.convert.join.noconditionaltask.size", "10000",
          "hive.exec.reducers.bytes.per.reducer", "100000",
          "hive.exec.reducers.max", "8",
          "unskew.min.rows", "1000");

  private Sandbox() {}

  /** Starts a sandbox that lasts until the JVM ends. */
  public static EmbeddedServer start(int rows, Progress progress) {
    progress.step("Starting a sandbox");
    EmbeddedServer server = LocalHive.start(SETTINGS).startServer();
    progress.step("Making the sample tables");
    try (HiveClient hive = new HiveClient(server.connect(System.getProperty("user.name")))) {
      createSampleTables(hive, rows);
    } catch (SQLException e) {
      throw new IllegalStateException("The sandbox refused its first session", e);
    }
    return server;
  }

  /** Creates the sample tables in the session's current database. */
  public static void createSampleTables(HiveClient hive, int rows) {
    String name = "sample-tables.sql";
    hive.execute("SET hivevar:rows=" + rows);
    SqlScript.parse(name, TextFiles.resource(Sandbox.class, name))
        .play(hive, statement -> hive.execute(statement.sql()));
  }
}
