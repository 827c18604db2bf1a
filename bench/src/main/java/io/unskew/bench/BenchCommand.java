package io.unskew.bench;

import io.unskew.cli.Unskew;
import io.unskew.cli.sandbox.LocalHive;
import io.unskew.cli.terminal.Progress;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.UserError;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.Transactions;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.runner.RunnerException;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** {@code unskew bench}. */
@Command(name = "bench", description = Unskew.BENCH_DESCRIPTION)
public final class BenchCommand implements Callable<Integer> {
  /** With {@code unskew.min.rows} lowered in proportion, so that the same code runs. */
  private static final long WARM_UP_ROWS = 300_001;

  @Spec private CommandSpec spec = CommandSpec.create();

  @Option(
      names = "--rows",
      split = ",",
      paramLabel = "N",
      description =
          "Sizes of the narrow fact tables; the wide one has two fifths as many rows. Default: ${DEFAULT-VALUE}.")
  private List<Long> sizes = List.of(2_000_000L, 20_000_000L);

  @Option(
      names = "--repeats",
      paramLabel = "N",
      description = "Runs of each Tez variant. Default: ${DEFAULT-VALUE}.")
  private int repeats = 3;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these workloads, 'overheads' or 'warehouse'.")
  private List<String> only = List.of();

  @Option(
      names = "--variants",
      split = ",",
      paramLabel = "NAME",
      description = "Run only these of: ${COMPLETION-CANDIDATES}.")
  private List<Variant> variants = List.of(Variant.values());

  @Option(
      names = "--data",
      paramLabel = "FOLDER",
      description = "Keep the generated tables here, for the next run.")
  private @Nullable Path data;

  @Option(names = "--chart", paramLabel = "FILE", description = "Also draw the last size as SVG.")
  private @Nullable Path chart;

  @Option(
      names = "--no-memory",
      description = "Do not measure the tasks' peak memory, which takes minutes.")
  private boolean skipsMemory;

  public static void main(String[] args) {
    Unskew.runAndExit(new BenchCommand(), args);
  }

  @Override
  public Integer call() throws IOException, RunnerException {
    List<Workload> workloads = chosenWorkloads();
    PrintWriter out = spec.commandLine().getOut();
    try (Progress progress = new Progress(spec.commandLine().getErr())) {
      progress.step("Starting Hive");
      EmbeddedHive hive = LocalHive.start(Runner.SITE);
      Transactions.enable();
      HiveSession session = hive.openSession();
      Path folder = data == null ? hive.home().resolve("data") : data;
      Predicate<String> isWanted =
          table ->
              workloads.stream().anyMatch(workload -> workload.reads(table))
                  || (only.contains("overheads") && Overheads.TABLES.contains(table));
      // A median of three leaves out the first run, in which the code is compiled.
      if (!workloads.isEmpty() && (repeats < 3 || !skipsMemory)) {
        Warehouse small = new Warehouse(WARM_UP_ROWS);
        small.create(session, folder, isWanted);
        String table = warmUp(workloads, new Runner(hive, session, small.folder(folder)), progress);
        progress.clear();
        if (!skipsMemory) {
          out.printf(
              "%n## Peak task memory in MB, at %s%n%n%s", Text.count(WARM_UP_ROWS, "row"), table);
        }
      }
      for (long rows : only.equals(List.of("warehouse")) ? List.<Long>of() : sizes) {
        Warehouse warehouse = new Warehouse(rows);
        progress.step("Writing " + Text.count(rows, "row"));
        warehouse.create(session, folder, isWanted);
        Runner runner = new Runner(hive, session, warehouse.folder(folder));
        Results results = new Results(new LinkedHashMap<>());

        for (Workload workload : workloads) {
          Map<Variant, Measurement> medians =
              run(workload, runner, step -> progress.step(Text.count(rows, "row") + ": " + step));
          progress.clear();
          if (results.byWorkload().isEmpty()) {
            out.printf("%n## %s%n", Text.count(rows, "row"));
          }
          results.byWorkload().put(workload.name(), medians);
          out.printf("%n%s", Results.table(workload.name(), medians));
        }
        if (rows == sizes.get(sizes.size() - 1)) {
          finish(results, new Overheads(hive, session, runner), progress, out);
        }
      }
      if (only.isEmpty() || only.contains("warehouse")) {
        String table = new NightlyJobs(hive, session).run(progress);
        progress.clear();
        out.printf("%n## The warehouse%n%n%s", table);
      }
    }
    return 0;
  }

  private List<Workload> chosenWorkloads() {
    List<String> known =
        Stream.concat(
                Workload.all().stream().map(Workload::name), Stream.of("overheads", "warehouse"))
            .toList();
    if (!known.containsAll(only)) {
      throw new UserError("--only takes " + String.join(", ", known));
    }
    if (repeats < 1
        || sizes.stream().anyMatch(rows -> rows < 10_000)
        || Set.copyOf(sizes).size() < sizes.size()) {
      throw new UserError(
          "--repeats must be at least 1, and --rows different numbers of at least 10000");
    }
    if (sizes.contains(WARM_UP_ROWS)) {
      throw new UserError(
          "--rows cannot be " + WARM_UP_ROWS + ", the size of the warm-up's tables");
    }
    return Workload.all().stream()
        .filter(workload -> only.isEmpty() || only.contains(workload.name()))
        .toList();
  }

  private void finish(Results results, Overheads overheads, Progress progress, PrintWriter out)
      throws IOException, RunnerException {
    if (!results.byWorkload().isEmpty()) {
      out.printf("%n## Summary%n%n%s%n## Targets%n%n%s", results.summary(), results.targets());
    }
    if (chart != null) {
      Files.writeString(chart, Chart.of(results));
    }
    if (only.isEmpty() || only.contains("overheads")) {
      String table = overheads.measure(progress);
      progress.clear();
      out.printf("%n## Overheads%n%n%s", table);
    }
  }

  /** Runs each query once, untimed, and returns a table of the memory that they took. */
  private String warmUp(List<Workload> workloads, Runner runner, Progress progress) {
    MarkdownTable table =
        new MarkdownTable(
            Stream.concat(Stream.of("workload"), variants.stream().map(Variant::title))
                .toArray(String[]::new));
    for (Workload workload : workloads) {
      List<String> cells = new ArrayList<>(List.of(workload.name()));
      for (Variant variant : variants) {
        double peak = Double.NaN;
        if (workload.queries().containsKey(variant)) {
          progress.step("Warming up: " + workload.name() + ", " + variant.title());
          Map<String, String> settings = scaledDown(workload.settingsOf(variant));
          if (skipsMemory) {
            runner.measure(workload, variant, settings, false);
          } else {
            peak = runner.peakMegabytes(workload, variant, settings);
          }
        }
        cells.add(MarkdownTable.number(peak, 0));
      }
      table.add(cells.toArray(String[]::new));
    }
    return table.toString();
  }

  private static Map<String, String> scaledDown(Map<String, String> settings) {
    settings.put("unskew.min.rows", Long.toString(WARM_UP_ROWS / 20));
    settings.putIfAbsent("hive.auto.convert.join.noconditionaltask.size", "100000");
    return settings;
  }

  /** The variants take turns, so that a slow minute of the machine hits them all. */
  private Map<Variant, Measurement> run(Workload workload, Runner runner, Consumer<String> step) {
    Map<Variant, List<Measurement>> runs = new EnumMap<>(Variant.class);
    for (int round = 0; round < repeats; round++) {
      for (Variant variant : workload.queries().keySet()) {
        if (variants.contains(variant) && (round == 0 || variant != Variant.MAPREDUCE)) {
          step.accept(workload.name() + ", " + variant.title());
          runs.computeIfAbsent(variant, key -> new ArrayList<>())
              .add(runner.measure(workload, variant, workload.settingsOf(variant), round == 0));
        }
      }
    }
    if (runs.values().stream().map(all -> all.get(0).checksum()).distinct().count() > 1) {
      throw new IllegalStateException(
          "The variants of " + workload.name() + " returned different rows: " + runs);
    }
    Map<Variant, Measurement> medians = new EnumMap<>(Variant.class);
    runs.forEach((variant, all) -> medians.put(variant, Measurement.median(all)));
    return medians;
  }
}
