package io.unskew.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.unskew.cli.bench.BenchCommand;
import io.unskew.cli.compare.CompareCommand;
import io.unskew.cli.demo.DemoCommand;
import io.unskew.cli.doctor.DoctorCommand;
import io.unskew.cli.explain.ExplainCommand;
import io.unskew.cli.sandbox.SandboxCommand;
import io.unskew.cli.terminal.Text;
import java.io.PrintWriter;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The {@code unskew} command. */
@Command(
    name = "unskew",
    description = "Shows the skew in Hive queries and tables, and proves the cure.",
    mixinStandardHelpOptions = true,
    scope = ScopeType.INHERIT,
    version = "unskew 0.1.0",
    subcommands = {
      DemoCommand.class,
      SandboxCommand.class,
      ExplainCommand.class,
      CompareCommand.class,
      DoctorCommand.class,
      BenchCommand.class,
      CommandLine.HelpCommand.class,
    })
public final class Unskew {
  /** The command ran, and found what the user asked it to fail on. */
  public static final int FINDING = 1;

  /** The command could not do its work. */
  public static final int ERROR = 2;

  private Unskew() {}

  public static void main(String[] args) {
    // Taken now, because a local Hive redirects System.out and System.err.
    PrintWriter out = new PrintWriter(System.out, true, UTF_8);
    PrintWriter err = new PrintWriter(System.err, true, UTF_8);
    // Or the JDBC driver would leave a hive.log in the current folder.
    System.setProperty("unskew.hive.log", "/dev/null");
    try {
      System.exit(run(out, err, args));
    } catch (Error fatal) {
      // A local Hive's threads would keep the JVM alive.
      System.exit(report(fatal, err));
    }
  }

  /** Runs a command line and returns its exit code. */
  public static int run(PrintWriter out, PrintWriter err, String... args) {
    int exitCode =
        new CommandLine(new Unskew())
            .setOut(out)
            .setErr(err)
            .setExpandAtFiles(false)
            .setParameterExceptionHandler(
                (misuse, arguments) -> explainUsage(misuse, arguments, err))
            .setExecutionExceptionHandler((failure, command, parsed) -> report(failure, err))
            .execute(args);
    out.flush();
    err.flush();
    return exitCode;
  }

  private static int explainUsage(
      CommandLine.ParameterException misuse, String[] args, PrintWriter err) {
    CommandLine command = misuse.getCommandLine();
    if (args.length == 0) {
      command.usage(err);
      return ERROR;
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
    return ERROR;
  }
}
