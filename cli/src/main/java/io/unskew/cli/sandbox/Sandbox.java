package io.unskew.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.EmbeddedServer;
import io.unskew.embedded.Transactions;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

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
    return start(rows, progress, (hive, home) -> {});
  }

  /** {@code setUp} also gets a folder that is removed with the sandbox. */
  static EmbeddedServer start(int rows, Progress progress, BiConsumer<HiveClient, Path> setUp) {
    progress.step("Starting a sandbox");
    Map<String, String> site = new HashMap<>(SETTINGS);
    site.putAll(Transactions.SETTINGS);
    EmbeddedHive local = LocalHive.start(site);
    Transactions.enable();
    EmbeddedServer server = local.startServer();
    progress.step("Making the sample tables");
    try (HiveClient hive = connect(server, System.getProperty("user.name"))) {
      createSampleTables(hive, rows);
      setUp.accept(hive, local.home());
    }
    return server;
  }

  public static HiveClient connect(EmbeddedServer server, String user) {
    return new HiveClient(
        () -> {
          try {
            return server.connect(user);
          } catch (SQLException e) {
            throw new IllegalStateException("The sandbox refused a session", e);
          }
        });
  }

  /** Creates the sample tables in the session's current database. */
  public static void createSampleTables(HiveClient hive, int rows) {
    String name = "sample-tables.sql";
    hive.execute("SET hivevar:rows=" + rows);
    run(SqlScript.parse(name, TextFiles.resource(Sandbox.class, name), UTF_8), hive);
  }

  /** Runs every statement, and names the first that failed. */
  static void run(SqlScript script, HiveClient hive) {
    List<PassedOver> left =
        script.play(
            hive,
            statement -> {
              hive.execute(statement.sql());
              return Optional.empty();
            });
    for (PassedOver statement : left) {
      if (statement.failed()) {
        throw new UserError(statement.sentence(""));
      }
    }
  }
}
