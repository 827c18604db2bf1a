package io.unskew.cli.compare;

import io.unskew.cli.command.ReportingCommand;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.ReadOnlyQuery;
import io.unskew.cli.script.ScriptOptions;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.user.UserError;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code unskew compare}. */
@Command(
    name = "compare",
    description = "Run each query without and with Unskew, and compare rows, times and loads.")
public final class CompareCommand extends ReportingCommand {
  @Mixin private ScriptOptions file = new ScriptOptions();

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
    SqlScript script = file.read();
    return (hive, progress) -> {
      Comparer comparer = new Comparer(hive, progress, runs);
      List<Comparison> queries = new ArrayList<>();
      List<PassedOver> refused = new ArrayList<>();
      file.prepare(hive);
      script.play(
          hive,
          statement -> {
            List<ReadOnlyQuery> inside = ReadOnlyQuery.in(statement);
            if (inside.isEmpty()) {
              refused.add(
                  PassedOver.of(
                      statement,
                      "compare runs only a SELECT, or the SELECT of an INSERT or a CREATE TABLE"));
            }
            inside.forEach(query -> queries.add(comparer.compare(statement, query)));
          });
      return new CompareReport(script.name(), queries, refused);
    };
  }
}
