package io.unskew.cli.explain;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Report;
import io.unskew.cli.script.PassedOver;
import io.unskew.cli.script.SqlScript;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** The explanation of each statement of some files. */
public record ExplainReport(
    String file, List<Explanation> statements, List<PassedOver> skipped, List<Saving> ranking)
    implements Report {
  private static final Pattern RATIO = Pattern.compile("(\\d+(\\.\\d+)?)x");

  @Override
  public String title() {
    return "Unskew explain: " + file;
  }

  @Override
  public int exitCode() {
    return skipped.stream().anyMatch(PassedOver::failed) ? ExitCode.ERROR : 0;
  }

  @Override
  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    skipped.forEach(statement -> blocks.add(statement.block(file)));
    for (Explanation statement : statements) {
      blocks.add(
          new Block.Heading(
              SqlScript.place(statement.file(), statement.line(), file)
                  + ": "
                  + statement.statement()));
      if (statement.joins().isEmpty()) {
        blocks.add(new Block.Paragraph("It has no join."));
      }
      statement.joins().forEach(join -> blocks.addAll(blocks(join)));
      statement.otherShuffles().forEach(shuffle -> blocks.addAll(blocks(shuffle)));
      if (!statement.bucketNotes().isEmpty()) {
        blocks.add(new Block.Subheading("Buckets"));
        statement.bucketNotes().forEach(note -> blocks.add(new Block.Verdict(false, note)));
      }
    }
    if (statements.size() > 1) {
      blocks.add(new Block.Heading("Where time could be saved"));
      blocks.add(
          ranking.isEmpty()
              ? new Block.Paragraph("None of these statements has a skewed shuffle.")
              : table());
    }
    return blocks;
  }

  private Block table() {
    return new Block.Table(
        List.of(
            "statement",
            "time (guessed)",
            "rows off the fullest reducers",
            "stay skewed",
            "unknown"),
        ranking.stream()
            .map(
                saving ->
                    List.of(
                        SqlScript.place(saving.file(), saving.line(), file),
                        Text.seconds(Math.round(1000 * saving.seconds())),
                        Text.count(saving.rowsSpared()),
                        Text.count(saving.staySkewed()),
                        Text.count(saving.unknown())))
            .toList());
  }

  private static List<Block> blocks(ShuffleVerdict shuffle) {
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Tables", shuffle.tables());
    facts.put("Key", shuffle.key());
    facts.put("Outcome", shuffle.outcome());
    if (!shuffle.verdict().equals(shuffle.outcome())) {
      facts.put("Verdict", shuffle.verdict());
    }
    facts.put("Why", shuffle.reason());
    facts.put("Evidence", shuffle.evidence());
    facts.put("Hot keys", shuffle.hotKeys());
    facts.put("Expected load", shuffle.expectedLoad());
    facts.put("Changes", shuffle.changes());
    facts.put("Reducers run", shuffle.reducersRun());
    facts.put("While the job runs", shuffle.whileTheJobRuns());
    facts.put("Note", shuffle.note());
    facts.put("Advice", shuffle.advice());
    facts.values().removeIf(String::isEmpty);
    List<Block> blocks =
        new ArrayList<>(
            List.of(
                new Block.Subheading("The " + shuffle.kind() + " in " + shuffle.vertex()),
                new Block.Facts(facts)));
    if (shuffle.staysSkewed()) {
      blocks.add(
          new Block.Verdict(
              false, "This " + shuffle.kind() + " is skewed, and Unskew would not change it."));
    }
    List<Double> ratios =
        RATIO
            .matcher(shuffle.expectedLoad())
            .results()
            .map(ratio -> Double.valueOf(ratio.group(1)))
            .toList();
    if (ratios.size() == 2) {
      blocks.add(
          new Block.BarChart(
              "Fullest reducer, as a multiple of the mean",
              List.of(
                  Block.Bar.ofImbalance("before", ratios.get(0), ""),
                  Block.Bar.ofImbalance("after", ratios.get(1), ""))));
    }
    return blocks;
  }
}
