package io.unskew.cli.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.terminal.Progress;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.VerboseMode;

/** What the hook costs: when a statement is compiled, in the probe, and for each row. */
final class Overheads {
  private static final int SAMPLES = 9;

  private static final Map<String, String> ON =
      Map.of(
          "unskew.mode",
          "on",
          "hive.auto.convert.join",
          "false",
          "hive.semantic.analyzer.hook",
          TimedHook.class.getName());

  private final EmbeddedHive hive;
  private final HiveSession session;
  private final Runner runner;
  private final Targets targets = new Targets();

  Overheads(EmbeddedHive hive, HiveSession session, Runner runner) {
    this.hive = hive;
    this.session = session;
    this.runner = runner;
  }

  String measure(Progress progress) throws IOException, RunnerException {
    progress.step("Timing the hook and the probe");
    compilation();
    String join = "EXPLAIN SELECT o.id, p.price FROM %s o JOIN products p ON o.%s = p.product";
    targets.atMost(
        "probe of the skewed join, s", probeSeconds(join.formatted("orders", "hot30")), 0.5);
    targets.atMost(
        "probe of the even join, s", probeSeconds(join.formatted("orders", "even")), 0.5);
    targets.atMost("probe's live heap, MB", probeMegabytes(join.formatted("orders", "hot30")), 64);

    progress.step("Probing keys of 10 KB");
    new OrcTable("wide", 10_000, 2)
        .number("id", (row, random) -> row)
        .text(
            "product",
            (row, random) ->
                row % 2 == 0
                    ? "x".repeat(10_000)
                    : random.longs(625).mapToObj(Long::toHexString).collect(joining()))
        .create(session, hive.home());
    targets.atMost(
        "probe's live heap with keys of 10 KB, MB",
        probeMegabytes(join.formatted("wide", "product")),
        64);

    progress.step("Timing a row with JMH");
    rows();
    return targets.toString();
  }

  /** EXPLAIN DEPENDENCY compiles in full, and does not probe. */
  private void compilation() {
    String star =
        IntStream.range(0, 12)
            .mapToObj(i -> " JOIN products p%1$d ON o.id + %1$d = p%1$d.price".formatted(i))
            .collect(
                joining(
                    "",
                    "SELECT p0.category, sum(o.amount) FROM orders o",
                    " GROUP BY p0.category"));
    targets.atMost(
        "hook on a statement without a join, ms",
        median(() -> hookMillis("SELECT sum(amount) FROM orders")),
        2);
    targets.atMost(
        "hook's part of compiling a join of 13 tables, %",
        median(
            () -> {
              long start = System.nanoTime();
              return 100 * hookMillis(star) / ((System.nanoTime() - start) / 1e6);
            }),
        5);
  }

  private double hookMillis(String query) {
    session.with(ON, () -> session.query("EXPLAIN DEPENDENCY " + query));
    return TimedHook.LAST_NANOS.get() / 1e6;
  }

  private static double median(DoubleSupplier measurement) {
    return Statistics.median(DoubleStream.generate(measurement).limit(SAMPLES));
  }

  private double probeSeconds(String explain) {
    return median(
        () -> {
          try {
            runner.outdateSamples();
            long logged = Files.size(hive.log());
            session.with(ON, () -> session.query(explain));
            return runner.probeSeconds(logged);
          } catch (IOException e) {
            throw new UncheckedIOException(e);
          }
        });
  }

  /** Collects the garbage again and again while the sampler runs, to see what it holds on to. */
  private double probeMegabytes(String explain) throws IOException {
    runner.outdateSamples();
    List<Long> live = new CopyOnWriteArrayList<>();
    ScheduledExecutorService watcher = Executors.newSingleThreadScheduledExecutor();
    Future<?> watching =
        watcher.scheduleWithFixedDelay(
            () -> {
              if (Thread.getAllStackTraces().keySet().stream()
                  .anyMatch(t -> t.getName().equals("unskew-sampler"))) {
                System.gc();
                live.add(ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed());
              }
            },
            0,
            10,
            TimeUnit.MILLISECONDS);
    Map<String, String> patient = new HashMap<>(ON);
    patient.put("unskew.probe.timeout.ms", "30000");
    session.with(patient, () -> session.query(explain));
    watching.cancel(false);
    watcher.shutdown();
    LongSummaryStatistics range = live.stream().mapToLong(Long::longValue).summaryStatistics();
    return live.size() < 2 ? Double.NaN : (range.getMax() - range.getMin()) / 1e6;
  }

  private void rows() throws RunnerException {
    for (RunResult result :
        new org.openjdk.jmh.runner.Runner(
                new OptionsBuilder()
                    .include(RouterBenchmark.class.getName())
                    .addProfiler(GCProfiler.class)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .run()) {
      String row = result.getPrimaryResult().getLabel().replace("Row", " row");
      targets.atMost("salted sink, " + row + ", ns", result.getPrimaryResult().getScore(), 20);
      targets.atMost(
          "salted sink, " + row + ", bytes allocated",
          requireNonNull(result.getSecondaryResults().get("gc.alloc.rate.norm")).getScore(),
          0.01);
    }
  }
}
