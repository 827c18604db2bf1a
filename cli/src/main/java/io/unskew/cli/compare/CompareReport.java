package io.unskew.cli.compare;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Report;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import java.util.ArrayList;
import java.util.List;

/** The comparison of each query of a file. */
public record CompareReport(String file, List<Comparison> queries, List<PassedOver> refused)
    implements Report {
  @Override
  public String title() {
    return "Unskew compare: " + file;
  }

  @Override
  public int exitCode() {
    if (!queries.stream().allMatch(query -> query.rows().same())) {
      return ExitCode.FINDING;
    }
    return refused.stream().anyMatch(PassedOver::failed) ? ExitCode.ERROR : 0;
  }

  @Override
  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    refused.forEach(statement -> blocks.add(statement.block(file)));
    for (Comparison query : queries) {
      Run without = query.without();
      Run with = query.with();
      blocks.add(
          new Block.Heading(
              SqlScript.place(query.file(), query.line(), file) + ": " + query.statement()));
      blocks.add(new Block.Verdict(query.rows().same(), query.rows().sentence()));
      if (!query.differingColumns().isEmpty()) {
        blocks.add(
            new Block.Paragraph(
                "The columns that differ: " + String.join(", ", query.differingColumns()) + "."));
      }
      blocks.add(new Block.Verdict(query.balance().good, query.balance().sentence));
      blocks.add(
          new Block.Paragraph(
              "%s without Unskew, %s with it."
                  .formatted(
                      Text.count(without.digest().rows(), "row"),
                      Text.count(with.digest().rows()))));
      with.hookSaid().forEach(line -> blocks.add(new Block.Paragraph(line)));
      blocks.add(times("Time", without.millis(), with.millis()));

      for (ReducerLoads before : without.joins()) {
        with.joins().stream()
            .filter(
                after ->
                    after.vertex().equals(before.vertex())
                        && after.rows().values().size() + before.rows().values().size() > 2)
            .findFirst()
            .ifPresent(after -> blocks.addAll(loads(before, after)));
      }
    }
    return blocks;
  }

  private static List<Block> loads(ReducerLoads before, ReducerLoads after) {
    long scale = Math.max(before.rows().max(), after.rows().max());
    return List.of(
        new Block.LoadChart(
            before.vertex() + ", rows without Unskew", "task", before.rows(), scale, Text::count),
        new Block.LoadChart(
            after.vertex() + ", rows with Unskew", "task", after.rows(), scale, Text::count),
        times(before.vertex() + ", slowest task", before.millis().max(), after.millis().max()));
  }

  private static Block times(String title, long without, long with) {
    return new Block.BarChart(
        title,
        List.of(
            new Block.Bar("without Unskew", without, Text.seconds(without), false),
            new Block.Bar("with Unskew", with, Text.seconds(with), false)));
  }
}
