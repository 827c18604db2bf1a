package io.unskew.bench;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.unskew.balance.ShuffleStats;
import io.unskew.balance.SourceTaskStats;
import io.unskew.balance.SplitConstraints;
import io.unskew.balance.SplitPlanner;
import io.unskew.cli.data.OrcTable;
import io.unskew.cli.terminal.Progress;
import io.unskew.driver.ShuffleOptimizer;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
  static final Set<String> TABLES = Set.of("orders", "products");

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
    // The targets are for a warm server, which has compiled the probe's code.
    medianProbeSeconds(join.formatted("orders", "zipf"), SAMPLES);
    budget("30% hot", join.formatted("orders", "hot30"), SAMPLES);
    budget("80% hot", join.formatted("orders", "hot80"), SAMPLES);
    budget("even", join.formatted("orders", "even"), SAMPLES);

    targets.atMost("probe, seven joins, s", medianProbeSeconds(sevenJoins(), SAMPLES), 1.5);
    progress.step("Probing keys of 10 KB");
    new OrcTable("wide", 10_000, 2)
        .number("id", (row, random) -> row)
        .text(
            "product",
            (row, random) ->
                row % 2 == 0
                    ? "x".repeat(10_000)
                    : random.longs(625).mapToObj(Long::toHexString).collect(joining()))
        .create(session::execute, hive.home().resolve("warehouse"));
    budget("keys of 10 KB", join.formatted("wide", "product"), SAMPLES);

    progress.step("Probing Parquet");
    session.execute("CREATE TABLE parquet STORED AS PARQUET AS SELECT id, hot30 FROM orders");
    budget("Parquet", join.formatted("parquet", "hot30"), SAMPLES);

    progress.step("Probing 10,000 partitions");
    ManyPartitions.create(session, hive.home().resolve("warehouse"));
    budget("10,000 partitions", join.formatted("days", "product"), 1);
    progress.step("Compiling large plans");
    String growth = new Growth(session, runner).measure();

    progress.step("Timing a row with JMH");
    rows();
    decision();
    return targets + "\n" + growth;
  }

  /** What an application master does for 10,000 source tasks and 1,009 partitions. */
  private void decision() {
    SplitConstraints rules = new SplitConstraints();
    rules.partitions = 1009;
    rules.fewestTasks = rules.partitions;
    rules.mostTasks = rules.partitions;
    long[] rows = new long[rules.partitions];
    Arrays.setAll(rows, partition -> partition == 7 ? 1_200_000 : 800);
    List<Optional<SourceTaskStats>> counts = new ArrayList<>();
    Runnable decide =
        () -> new SplitPlanner(new ShuffleStats(List.of(counts), rules), rules).decide();
    double megabytes =
        LiveHeap.rangeDuring(
            () -> {
              IntStream.range(0, 10_000)
                  .forEach(task -> counts.add(Optional.of(SourceTaskStats.of(1, rows, List.of()))));
              IntStream.range(0, SAMPLES).forEach(again -> decide.run());
            },
            Duration.ofMillis(100),
            () -> true);
    long start = System.nanoTime();
    decide.run();
    targets.atMost("the split's decision, s", (System.nanoTime() - start) / 1e9, 1);
    targets.atMost("the split's counts and decision, MB", megabytes, 100);
  }

  private void budget(String table, String explain, int samples) {
    targets.atMost("probe, " + table + ", s", medianProbeSeconds(explain, samples), 0.5);
    targets.atMost("probe's live heap, " + table + ", MB", probeMegabytes(explain), 64);
  }

  private double medianProbeSeconds(String explain, int samples) {
    probeSeconds(explain); // It loads the classes for this kind of file.
    return Statistics.median(DoubleStream.generate(() -> probeSeconds(explain)).limit(samples));
  }

  /** Each has a key of its own, and all but one are skewed. */
  private static String sevenJoins() {
    List<String> keys = List.of("hot30", "hot80", "zipf", "sparse", "even", "model", "color");
    return IntStream.range(0, keys.size())
        .mapToObj(
            i ->
                " LEFT JOIN products p%1$d ON o.%2$s = p%1$d.%3$s"
                    .formatted(i, keys.get(i), i < 5 ? "product" : "price"))
        .collect(joining("", "EXPLAIN SELECT * FROM orders o", ""));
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

  /** Fails unless the sample was taken, as a probe that gives up is quick too. */
  private double probeSeconds(String explain) {
    try {
      runner.outdateSamples();
      long logged = Files.size(hive.log());
      String plan = String.join("\n", session.with(ON, () -> session.query(explain)));
      if (plan.contains("no sample") || !plan.contains("a sample of")) {
        throw new IllegalStateException("The probe took no sample for " + explain);
      }
      return runner.probeSeconds(logged);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private double probeMegabytes(String explain) {
    runner.outdateSamples();
    Map<String, String> patient = new HashMap<>(ON);
    patient.put("unskew.probe.timeout.ms", "120000");
    Thread compiler = Thread.currentThread();
    return LiveHeap.rangeDuring(
        () -> session.with(patient, () -> session.query(explain)),
        Duration.ofMillis(10),
        () ->
            Arrays.stream(compiler.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(ShuffleOptimizer.class.getName())));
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
