package io.unskew.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.audit.ReportCommand;
import io.unskew.cli.compare.CompareCommand;
import io.unskew.cli.demo.DemoCommand;
import io.unskew.cli.doctor.DoctorCommand;
import io.unskew.cli.explain.ExplainCommand;
import io.unskew.cli.sandbox.SandboxCommand;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import io.unskew.cli.user.UserError;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ScopeType;

/** The {@code unskew} command. */
@Command(
    name = "unskew",
    description = "Shows the skew in Hive queries and tables, and proves the cure.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    version = "unskew 0.3.0",
    subcommands = {
      DemoCommand.class,
      SandboxCommand.class,
      ExplainCommand.class,
      CompareCommand.class,
      ReportCommand.class,
      DoctorCommand.class,
    })
public final class Unskew {
  public static final String BENCH_DESCRIPTION =
      "Measure Unskew against stock Hive and an expert's rewrites, on an embedded Hive.";

  private Unskew() {}

  public static void main(String[] args) {
    runAndExit(benchInHelpOnly(), args);
  }

  /**
   * Runs a command line, and ends the JVM with its exit code.
   *
   * @param bench the subcommand {@code bench}, which is built in a module of its own
   */
  public static void runAndExit(Object bench, String[] args) {
    // Taken now, because a local Hive redirects System.out and System.err.
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    // Or the JDBC driver would leave a hive.log in the current folder.
    System.setProperty("unskew.hive.log", "/dev/null");
    try {
      System.exit(run(bench, out, err, args));
    } catch (Error fatal) {
      // A local Hive's threads would keep the JVM alive.
      System.exit(report(fatal, err));
    }
  }

  /** Runs a command line and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    return run(benchInHelpOnly(), out, err, args);
  }

  private static int run(Object bench, PrintWriter out, PrintWriter err, String[] args) {
    int exitCode =
        new CommandLine(new Unskew())
            .addSubcommand("bench", bench)
            .addSubcommand(new CommandLine.HelpCommand())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setParameterExceptionHandler(
                (misuse, arguments) -> explainUsage(misuse, arguments, err))
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
            .execute(args);
    out.flush();
    err.flush();
    return exitCode;
  }

  /** The script {@code unskew} starts the benchmark from another class path. */
  private static CommandSpec benchInHelpOnly() {
    Runnable refuse =
        () -> {
          throw new UserError("the benchmark is not on this class path: run ./unskew bench");
        };
    CommandSpec bench = CommandSpec.wrapWithoutInspection(refuse);
    bench.usageMessage().description(BENCH_DESCRIPTION);
    return bench;
  }

  private static int explainUsage(
      CommandLine.ParameterException misuse, String[] args, PrintWriter err) {
    CommandLine command = misuse.getCommandLine();
    if (args.length == 0) {
      command.usage(err);
      return ExitCode.ERROR;
    }
    String help = command.getCommandSpec().qualifiedName() + " --help";
    return report(new UserError(misuse.getMessage() + " (see " + help + ")"), err);
  }

  private static int report(Throwable failure, PrintWriter err) {
    if (failure instanceof UserError expected) {
      err.println("unskew: " + Text.printable(expected.getMessage()));
    } else {
      failure.printStackTrace(err);
    }
    return ExitCode.ERROR;
  }
}
