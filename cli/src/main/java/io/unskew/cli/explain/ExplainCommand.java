package io.unskew.cli.explain;

import io.unskew.cli.command.ReportingCommand;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.ScriptOptions;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.script.SqlStatement;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

/** {@code unskew explain}. */
@Command(
    name = "explain",
    description = "Say where each statement is skewed, and what Unskew would do about it.")
public final class ExplainCommand extends ReportingCommand {

  @Mixin private ScriptOptions file = new ScriptOptions();

  @Override
  protected Inquiry prepare() {
    SqlScript script = file.read();
    return (hive, progress) -> {
      List<Explanation> statements = new ArrayList<>();
      List<PassedOver> skipped = new ArrayList<>();
      file.prepare(hive);
      script.play(
          hive,
          statement -> {
            if (statement.hasQuery()) {
              progress.step("Explaining line " + statement.line());
              statements.add(explain(hive, statement));
            } else {
              skipped.add(PassedOver.of(statement, "it holds no query"));
            }
          });
      return new ExplainReport(script.name(), statements, skipped);
    };
  }

  private Explanation explain(HiveClient hive, SqlStatement statement) {
    boolean hookInstalled = hive.hasHook();
    if (hookInstalled) {
      // Advice leaves Hive's own plan, from which the rest is read.
      hive.execute("SET unskew.mode=advise");
      hive.execute("SET unskew.report.all=true");
    }
    Plan plan = Plan.of(hive, statement.sql());

    return new Explanation(
        statement.line(),
        statement.summary(),
        ShuffleVerdict.ofJoins(plan, hookInstalled),
        ShuffleVerdict.ofOtherShuffles(plan),
        bucketNotes(plan, new Catalog(hive)));
  }

  private static List<String> bucketNotes(Plan plan, Catalog catalog) {
    Stream<List<String>> joins =
        PlanJoin.allIn(plan).stream()
            .filter(join -> join.kind() == PlanJoin.Kind.SHUFFLE)
            .map(new BucketJoinNotes(catalog)::of);
    Stream<List<String>> filters =
        plan.operators()
            .filter(
                operator ->
                    operator.is("Filter Operator")
                        && operator.parent() != null
                        && operator.parent().isScan())
            .map(new PruningNotes(catalog)::of);
    return Stream.concat(joins, filters).flatMap(List::stream).distinct().toList();
  }
}
