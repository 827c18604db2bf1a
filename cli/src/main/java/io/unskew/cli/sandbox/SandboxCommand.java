package io.unskew.cli.sandbox;

import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.UserError;
import java.io.PrintWriter;
import java.util.Optional;
import java.util.concurrent.Callable;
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

  @Override
  public Integer call() throws InterruptedException {
    if (rows < FEWEST_ROWS || rows > MOST_ROWS) {
      throw new UserError("--rows must be from " + FEWEST_ROWS + " to " + MOST_ROWS);
    }
    Optional<String> other = RunningSandbox.url();
    if (other.isPresent()) {
      throw new UserError("a sandbox is already running at " + other.get());
    }
    PrintWriter err = spec.commandLine().getErr();
    String url;
    try (Progress progress = new Progress(err)) {
      url = Sandbox.start(rows, progress).url();
    }
    RunningSandbox.announce(url);
    spec.commandLine().getOut().println(url);
    err.println("Tables: orders, products, users, visits, accounts, orders_by_country.");
    err.println("explain, compare and doctor now use it. Ctrl-C stops it and removes its data.");
    Thread.currentThread().join();
    return 0;
  }
}
