package io.unskew.cli.demo;

import io.unskew.cli.data.Shop;
import io.unskew.cli.report.OutputOptions;
import io.unskew.cli.sandbox.LocalHive;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.terminal.Text;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** {@code unskew demo}. */
@Command(
    name = "demo",
    description = "Run one skewed join on an embedded Hive, without Unskew and with it.")
public final class DemoCommand implements Callable<Integer> {
  static final String SQL =
      "SELECT o.id, o.amount, p.category\nFROM orders o JOIN products p ON o.product = p.product";
  static final long ORDERS = 500_000;
  static final double BEST_SELLERS = 0.4;

  /** Stands in for a cluster on which the products are too many for a map join. */
  private static final Map<String, String> SITE =
      Map.of(
          "hive.auto.convert.join", "false",
          "mapreduce.job.reduces", "12",
          "hive.explain.user", "false",
          "unskew.min.rows", "100000",
          "unskew.probe.timeout.ms", "30000");

  @Spec private CommandSpec spec = CommandSpec.create();
  @Mixin private OutputOptions output = new OutputOptions();

  @Override
  public Integer call() throws IOException {
    DemoReport report;
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      progress.step("Starting Hive");
      EmbeddedHive hive = LocalHive.start(SITE);
      HiveSession session = hive.openSession();
      progress.step("Writing " + Text.count(ORDERS, "order"));
      Shop shop = new Shop(ORDERS);
      shop.orderLines()
          .text("product", shop.bestSeller(BEST_SELLERS))
          .create(session::execute, hive.home());
      shop.productTable().create(session::execute, hive.home());
      progress.step("Running the join on stock Hive");
      DemoRun stock = DemoRun.of(hive, session, "off");
      progress.step("Running it with Unskew");
      report = DemoReport.of(stock, DemoRun.of(hive, session, "on"));
    }
    output.publish(report, spec.commandLine().getOut());
    return report.exitCode();
  }
}
