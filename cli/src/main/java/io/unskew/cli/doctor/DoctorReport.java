package io.unskew.cli.doctor;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Report;
import io.unskew.cli.user.ExitCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The tables that were examined, the least even first.
 *
 * @param failures why each of the others could not be
 */
public record DoctorReport(
    String target, @Nullable Double failAbove, List<Diagnosis> tables, Map<String, String> failures)
    implements Report {
  @Override
  public String title() {
    return "Unskew doctor: " + target;
  }

  @Override
  public int exitCode() {
    if (!tooUneven().isEmpty()) {
      return ExitCode.FINDING;
    }
    return failures.isEmpty() ? 0 : ExitCode.ERROR;
  }

  @Override
  public List<Block> blocks() {
    List<Block> blocks = new ArrayList<>();
    if (tables.isEmpty() && failures.isEmpty()) {
      blocks.add(new Block.Paragraph("The database has no tables."));
    }
    if (!tooUneven().isEmpty()) {
      blocks.add(
          new Block.Verdict(
              false, "Above --fail-above " + failAbove + ": " + String.join(", ", tooUneven())));
    }
    failures.forEach(
        (table, cause) ->
            blocks.add(new Block.Verdict(false, table + " was not examined: " + cause)));
    if (tables.size() > 1) {
      blocks.add(
          new Block.BarChart(
              "Fullest bucket or file, as a multiple of the mean",
              tables.stream()
                  .map(table -> Block.Bar.ofImbalance(table.table(), table.imbalance(), ""))
                  .toList()));
    }
    tables.forEach(table -> blocks.addAll(DiagnosisView.blocks(table)));
    return blocks;
  }

  private List<String> tooUneven() {
    return tables.stream()
        .filter(table -> failAbove != null && table.imbalance() > failAbove)
        .map(Diagnosis::table)
        .toList();
  }
}
