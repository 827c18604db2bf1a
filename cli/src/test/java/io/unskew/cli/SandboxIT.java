package io.unskew.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.ExitCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The sandbox in a process of its own, as a user runs it. */
class SandboxIT {
  @TempDir private Path folder;

  @Test
  @Timeout(180)
  void servesTheOtherCommandsAndLeavesNothingBehind() throws Exception {
    Process sandbox = start("sandbox", "--rows", "2000");
    try {
      assertThat(sandbox.inputReader().readLine())
          .matches("jdbc:hive2://127\\.0\\.0\\.1:\\d+/default");

      Process doctor = start("doctor", "default.visits", "--fail-above", "1.5");
      assertThat(new String(doctor.getInputStream().readAllBytes(), UTF_8))
          .containsPattern("Rows +2,000");
      assertThat(doctor.waitFor()).isEqualTo(ExitCode.FINDING);
    } finally {
      sandbox.toHandle().destroy();
      sandbox.waitFor();
    }

    assertThat(sandbox.errorReader().lines())
        .hasSize(4)
        .noneMatch(line -> line.contains("Exception"));
    try (Stream<Path> left = Files.walk(folder)) {
      assertThat(left.filter(Files::isRegularFile)).isEmpty();
    }
  }

  @Test
  @Timeout(240)
  @Tag("long")
  void loadsAUsersFilesAndCancelsWhatACommandLeavesRunning(@TempDir Path files) throws Exception {
    Files.writeString(
        files.resolve("My Sales.csv"),
        "\uFEFFId,Post Code,price,date,note\r\n1,01067,2.50,2026-06-01,\"a,\n\"\"b\"\"\"\r\n\r\n2,,-3,,Zürich\r\n");
    Files.writeString(
        files.resolve("setup.sql"),
        "CREATE TRANSACTIONAL TABLE kept STORED AS ORC AS SELECT * FROM my_sales; DELETE FROM kept WHERE id = 2;");
    List<String> args =
        new ArrayList<>(
            List.of(
                "sandbox",
                "--rows",
                "20000",
                "--load",
                files + "/My Sales.csv",
                "--setup",
                files + "/setup.sql"));
    for (String format : List.of("orc", "parquet")) {
      TestServer.hive()
          .execute(
              "INSERT OVERWRITE LOCAL DIRECTORY '%s/out' STORED AS %s SELECT 7, '%s'"
                  .formatted(files, format, format));
      args.addAll(
          List.of(
              "--load",
              Files.copy(
                      files.resolve("out/000000_0"), files.resolve("from_" + format + "." + format))
                  .toString()));
    }
    Process sandbox = start(args.toArray(String[]::new));
    try (Connection connection =
        DriverManager.getConnection(sandbox.inputReader().readLine(), "tester", "")) {
      HiveClient hive = new HiveClient(() -> connection);
      assertThat(hive.columns("SELECT * FROM my_sales"))
          .extracting(HiveClient.Column::type)
          .containsExactly("bigint", "string", "decimal", "date", "string");
      assertThat(
              hive.lines(
                  "SELECT concat_ws('|', post_code, string(price), string(`date`), note) FROM kept"))
          .containsExactly("01067|2.50|2026-06-01|a,\n\"b\"");
      assertThat(
              hive.query(
                  "SELECT * FROM from_orc UNION ALL SELECT * FROM from_parquet",
                  row -> row.getString(2)))
          .containsExactlyInAnyOrder("orc", "parquet");

      Path endless =
          Files.writeString(
              files.resolve("endless.sql"),
              "SELECT reflect('java.lang.Thread', 'sleep', 50L + order_id * 0) FROM orders");
      Process compare = start("compare", endless.toString());
      compare.errorReader().lines().anyMatch(line -> line.contains("without Unskew"));
      Thread.sleep(3000);
      compare.toHandle().destroy();
      compare.waitFor();
      // The sandbox runs one task at a time, so this would wait a quarter of an hour behind that
      // query.
      assertThat(hive.lines("SELECT sum(id) FROM my_sales WHERE rand() < 2")).containsExactly("3");
    } finally {
      sandbox.toHandle().destroy();
      sandbox.waitFor();
    }
  }

  private Process start(String... args) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                ProcessHandle.current().info().command().orElseThrow(),
                "@" + Path.of(System.getProperty("root.dir"), "config", "hive-jvm.options"),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + folder,
                Unskew.class.getName()));
    command.addAll(List.of(args));
    ProcessBuilder process = new ProcessBuilder(command).directory(folder.toFile());
    process.environment().put("CLASSPATH", System.getProperty("java.class.path"));
    process.environment().put("XDG_CACHE_HOME", folder.toString());
    process.environment().remove("UNSKEW_URL");
    return process.start();
  }
}
