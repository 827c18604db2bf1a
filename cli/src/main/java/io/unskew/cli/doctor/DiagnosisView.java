package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Loads;
import io.unskew.cli.terminal.Text;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One table's diagnosis, for people. */
final class DiagnosisView {
  private final Diagnosis table;
  private final List<Block> blocks = new ArrayList<>();

  private DiagnosisView(Diagnosis table) {
    this.table = table;
  }

  static List<Block> blocks(Diagnosis table) {
    DiagnosisView view = new DiagnosisView(table);
    view.summary();
    if (table.key() != null) {
      view.charts(table.key());
      view.layouts(table.key());
    }
    return view.blocks;
  }

  private void summary() {
    blocks.add(new Block.Heading(table.table()));
    table.findings().forEach(finding -> blocks.add(new Block.Verdict(false, finding.text())));
    if (table.findings().isEmpty()) {
      blocks.add(
          new Block.Verdict(
              true, table.rows() == 0 ? "No rows were found." : "Nothing is uneven."));
    }
    boolean sampled = table.sample() < 1;
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put(
        "Rows",
        Text.count(table.rows())
            + (sampled ? ", from a sample of " + Text.percent(table.sample()) : ""));
    facts.put("Files", describe(table.files()));
    KeySummary key = table.key();
    if (key != null) {
      facts.put(key.declared() ? "Layout" : "If it had", key.bucketing().describe());
      facts.put(
          "Distinct keys",
          (sampled ? "at least " : "")
              + Text.count(key.distinctValues())
              + " for "
              + key.bucketing().count()
              + " buckets");
      facts.put(
          "NULL, defaults",
          key.placeholders().isEmpty()
              ? "none"
              : key.placeholders().stream()
                  .map(value -> value.label() + " (" + Text.percent(value.share()) + ")")
                  .collect(joining(", ")));
    } else if (table.rows() > 0) {
      facts.put("Layout", "not bucketed; --key examines a column's values");
    }
    blocks.add(new Block.Facts(facts));
    outlook("The hook takes care of this", table.outlook().byTheHook());
    outlook("This needs a new layout", table.outlook().needsALayout());
  }

  private void outlook(String heading, List<String> sentences) {
    if (!sentences.isEmpty()) {
      blocks.add(new Block.Subheading(heading));
      sentences.forEach(sentence -> blocks.add(new Block.Paragraph(sentence)));
    }
  }

  private static String describe(FileProfile files) {
    return "%s%s, %s in all; median %s, largest %s%s"
        .formatted(
            Text.count(files.count()),
            files.partitions() > 1 ? " in " + Text.count(files.partitions(), "partition") : "",
            Text.bytes(files.bytes()),
            Text.bytes(files.medianBytes()),
            Text.bytes(files.largestBytes()),
            files.estimated()
                ? " (estimated from their rows, since they could not be listed)"
                : "");
  }

  private static String describe(@Nullable TrialFile file) {
    if (file == null) {
      return "not measured, which takes a temporary table of at most "
          + Text.bytes(TrialFile.MOST_BYTES)
          + " and partitions in Hive's usual folders";
    }
    return Text.bytes(file.bytes())
        + (file.partition().isEmpty() ? "" : " in " + file.partition())
        + ", measured on a temporary table";
  }

  private void charts(KeySummary key) {
    if (key.topKeys().get(0).rows() > 1) {
      blocks.add(topKeys(key));
    }
    blocks.add(Block.LoadChart.ofRows("Rows per bucket", "bucket", key.rowsPerBucket()));
    Loads bytes = table.files().bytesPerBucket();
    if (key.declared() && bytes.total() > 0) {
      blocks.add(
          new Block.LoadChart("Bytes per bucket", "bucket", bytes, bytes.max(), Text::bytes));
    }
  }

  private static Block topKeys(KeySummary key) {
    List<KeyCount> special = key.specialKeys();
    return new Block.BarChart(
        "Top keys",
        key.topKeys().stream()
            .map(
                top ->
                    new Block.Bar(
                        top.label(),
                        top.share(),
                        Text.percent(top.share()) + ", " + Text.count(top.rows(), "row"),
                        special.contains(top)))
            .toList());
  }

  private void layouts(KeySummary key) {
    if (table.layouts().isEmpty()) {
      return;
    }
    Prediction advice = table.advice();
    List<Block.Bar> bars = new ArrayList<>();
    if (key.declared()) {
      bars.add(Block.Bar.ofImbalance("as it is", table.imbalance(), ""));
    }
    for (Prediction layout : table.layouts()) {
      bars.add(
          Block.Bar.ofImbalance(
              layout.description(),
              layout.imbalance(),
              layout.equals(advice) ? "  ← advised" : ""));
    }
    blocks.add(new Block.BarChart("Layouts tried (fullest bucket over the mean)", bars));
    if (advice == null) {
      blocks.add(
          new Block.Paragraph("None of these is clearly more even than the present layout."));
    } else {
      advise(advice, key);
    }
  }

  private void advise(Prediction advice, KeySummary key) {
    blocks.add(new Block.Subheading("Advice: " + advice.description()));
    Map<String, String> facts = new LinkedHashMap<>();
    facts.put("Layout", advice.bucketing().describe());
    facts.put(
        "Balance", Text.ratio(advice.imbalance()) + ", from " + Text.ratio(table.imbalance()));
    facts.put("Largest file", describe(table.trialFile()));
    if (advice.rowsApart() > 0) {
      facts.put(
          "Set apart", Text.count(advice.rowsApart(), "row") + ", in a table without buckets");
    }
    blocks.add(new Block.Facts(facts));
    advice.costs().forEach(cost -> blocks.add(new Block.Paragraph(cost)));
    long scale = Math.max(key.rowsPerBucket().max(), advice.rowsPerBucket().max());
    blocks.add(
        new Block.LoadChart(
            "Predicted rows per bucket", "bucket", advice.rowsPerBucket(), scale, Text::count));
    blocks.add(Block.Code.ofStatements(advice.statements()));
  }
}
