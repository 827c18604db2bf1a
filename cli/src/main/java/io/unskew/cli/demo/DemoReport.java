package io.unskew.cli.demo;

import io.unskew.cli.report.Block;
import io.unskew.cli.report.Loads;
import io.unskew.cli.report.Report;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.ExitCode;
import java.util.List;

/** What the demo shows. */
record DemoReport(List<String> planChange, Loads before, Loads after, int rows, boolean identical)
    implements Report {
  static DemoReport of(DemoRun stock, DemoRun hooked) {
    return new DemoReport(
        PlanDiff.between(stock.plan(), hooked.plan()),
        stock.loads(),
        hooked.loads(),
        stock.sortedRows().size(),
        stock.sortedRows().equals(hooked.sortedRows()));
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
        new Block.Heading("What Unskew changes in the plan"),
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
