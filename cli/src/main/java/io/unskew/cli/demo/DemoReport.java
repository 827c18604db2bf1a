package io.unskew.cli.demo;

import com.github.difflib.DiffUtils;
import com.github.difflib.patch.AbstractDelta;
import io.unskew.cli.report.Block;
import io.unskew.cli.report.Loads;
import io.unskew.cli.report.Report;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** What the demo shows. */
record DemoReport(List<String> planChange, Loads before, Loads after, int rows, boolean identical)
    implements Report {
  private static final Pattern OUTLINE =
      Pattern.compile(
          "\\s*((Map|Reducer) \\d+|TableScan|.* Operator|Salted Reduce Sink|Dimension Replication|Unskew|(alias|rows|verdict|evidence|hot keys|Execution mode): .*)\\s*");

  static DemoReport of(DemoRun stock, DemoRun hooked) {
    return new DemoReport(
        markAdditions(outline(stock.plan()), outline(hooked.plan())),
        stock.loads(),
        hooked.loads(),
        stock.sortedRows().size(),
        stock.sortedRows().equals(hooked.sortedRows()));
  }

  private static List<String> outline(List<String> plan) {
    return plan.stream()
        .filter(OUTLINE.asMatchPredicate())
        .filter(line -> !line.contains("Fetch"))
        .map(line -> line.substring(4).stripTrailing())
        .toList();
  }

  private static List<String> markAdditions(List<String> before, List<String> after) {
    List<String> marked = new ArrayList<>(after.stream().map(line -> "  " + line).toList());
    for (AbstractDelta<String> change :
        DiffUtils.diff(before, after, (one, other) -> one.strip().equals(other.strip()))
            .getDeltas()) {
      int first = change.getTarget().getPosition();
      IntStream.range(first, first + change.getTarget().size())
          .forEach(line -> marked.set(line, "+ " + after.get(line)));
    }
    return marked;
  }

  @Override
  public String title() {
    return "One best seller, with "
        + Text.percent(DemoCommand.BEST_SELLERS)
        + " of "
        + Text.count(DemoCommand.ORDERS, "order");
  }

  @Override
  public List<Block> blocks() {
    return List.of(
        new Block.Code(DemoCommand.SQL),
        new Block.Heading("What Unskew adds to the plan"),
        new Block.Code(String.join("\n", planChange)),
        new Block.Heading("Rows for each reducer"),
        new Block.LoadChart("Stock Hive", "reducer", before, before.max(), Text::count),
        new Block.LoadChart("With Unskew", "reducer", after, before.max(), Text::count),
        new Block.Verdict(
            identical,
            identical ? "All " + Text.count(rows, "row") + " are identical." : "The rows differ."));
  }

  @Override
  public int exitCode() {
    return identical ? 0 : ExitCode.FINDING;
  }
}
