package io.unskew.cli.compare;

import io.unskew.cli.command.ReportingCommand;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.ScriptOptions;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.user.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code unskew compare}. */
@Command(
    name = "compare",
    description = "Run each query without and with Unskew, and compare rows, times and loads.")
public final class CompareCommand extends ReportingCommand {
  @Parameters(paramLabel = "FILE.sql", description = "The statements.")
  private Path file = Path.of("");

  @Mixin private ScriptOptions options = new ScriptOptions();

  @Option(
      names = "--runs",
      paramLabel = "N",
      description = "Run N times each way, in turns, and show the fastest. Default: 1.")
  private int runs = 1;

  @Override
  protected Inquiry prepare() {
    if (runs < 1) {
      throw new UserError("--runs must be at least 1");
    }
    SqlScript script = options.read(file);
    if (script.statements().isEmpty()) {
      throw new UserError(file + " holds no SQL statement");
    }
    return (hive, progress) -> {
      Comparer comparer = new Comparer(hive, progress, runs);
      List<Comparison> queries = new ArrayList<>();
      List<PassedOver> refused =
          options.play(script, hive, statement -> queries.addAll(comparer.compare(statement)));
      return new CompareReport(script.name(), queries, refused);
    };
  }
}
