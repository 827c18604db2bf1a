package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.command.ReportingCommand;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.ScriptOptions;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.script.SqlStatement;
import io.unskew.cli.user.TextFiles;
import io.unskew.cli.user.UserError;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code unskew explain}. */
@Command(
    name = "explain",
    description = "Say where each statement is skewed, and what Unskew would do about it.")
public final class ExplainCommand extends ReportingCommand {

  @Parameters(
      paramLabel = "FILE.sql",
      arity = "1..*",
      description = "Files of statements, or folders of .sql, .hql and .q files.")
  private List<Path> paths = List.of();

  @Mixin private ScriptOptions options = new ScriptOptions();

  @Override
  protected Inquiry prepare() {
    List<Path> files = TextFiles.expand(paths, name -> name.matches(".*\\.(sql|hql|q)"));
    List<SqlScript> scripts = new ArrayList<>();
    List<PassedOver> skipped = new ArrayList<>();
    for (Path file : files) {
      try {
        scripts.add(options.read(file));
      } catch (UserError unreadable) {
        if (files.size() == 1) {
          throw unreadable;
        }
        skipped.add(
            new PassedOver(file.toString(), 1, "the whole file", unreadable.getMessage(), true));
      }
    }
    String name = paths.stream().map(Path::toString).collect(joining(", "));
    if (skipped.isEmpty() && scripts.stream().allMatch(script -> script.statements().isEmpty())) {
      throw new UserError(name + " holds no SQL statement");
    }
    return (server, progress) -> {
      List<Explanation> statements = new ArrayList<>();
      for (SqlScript script : scripts) {
        try (HiveClient hive = server.newSession()) {
          skipped.addAll(
              options.play(
                  script,
                  hive,
                  statement -> {
                    progress.step("Explaining " + statement.file() + ", line " + statement.line());
                    statements.add(explain(hive, statement));
                  }));
        }
      }
      return new ExplainReport(name, statements, skipped, Saving.ranked(statements));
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
        statement.file(),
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
