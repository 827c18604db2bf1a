package io.unskew.cli.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.script.SqlScript;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.UserError;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code unskew sandbox}. */
@Command(name = "sandbox", description = "Run a local HiveServer2 with the hook and sample tables.")
public final class SandboxCommand implements Callable<Integer> {
  private static final int FEWEST_ROWS = 1_000;
  private static final int MOST_ROWS = 10_000_000;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--rows",
      paramLabel = "N",
      description = "Rows in each large sample table. Default: ${DEFAULT-VALUE}.")
  private int rows = Sandbox.DEFAULT_ROWS;

  @Option(
      names = "--load",
      paramLabel = "FILE",
      description = "Copy a .csv, .orc or .parquet file into a table that is named after it.")
  private List<Path> files = List.of();

  @Option(names = "--setup", paramLabel = "FILE.sql", description = "Then run these statements.")
  private List<Path> setUp = List.of();

  @Option(
      names = "--encoding",
      paramLabel = "NAME",
      description = "That of the CSV and SQL files. Default: ${DEFAULT-VALUE}.")
  private Charset encoding = UTF_8;

  @Override
  public Integer call() throws InterruptedException {
    if (rows < FEWEST_ROWS || rows > MOST_ROWS) {
      throw new UserError("--rows must be from " + FEWEST_ROWS + " to " + MOST_ROWS);
    }
    Optional<String> other = RunningSandbox.url();
    if (other.isPresent()) {
      throw new UserError("a sandbox is already running at " + other.get());
    }
    List<UsersTable> tables = files.stream().map(file -> UsersTable.of(file, encoding)).toList();
    List<SqlScript> scripts = setUp.stream().map(file -> SqlScript.read(file, encoding)).toList();
    PrintWriter err = spec.commandLine().getErr();
    String url;
    try (Progress progress = new Progress(err)) {
      url =
          Sandbox.start(
                  rows,
                  progress,
                  (hive, home) -> {
                    for (UsersTable table : tables) {
                      progress.step("Loading " + table.file());
                      table.create(hive, home);
                    }
                    scripts.forEach(script -> Sandbox.run(script, hive));
                  })
              .url();
    }
    RunningSandbox.announce(url);
    spec.commandLine().getOut().println(url);
    err.println(
        Stream.concat(
                Stream.of("orders", "products", "users", "visits", "accounts", "orders_by_country"),
                tables.stream().map(UsersTable::name))
            .distinct()
            .collect(joining(", ", "Tables: ", ".")));
    err.println("explain, compare and doctor now use it. Ctrl-C stops it and removes its data.");
    Thread.currentThread().join();
    return 0;
  }
}
