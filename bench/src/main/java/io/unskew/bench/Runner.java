package io.unskew.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import io.unskew.embedded.Transactions;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs one query and measures it. */
final class Runner {
  static final int REDUCERS = 32;

  /** One map task a file, a production sort buffer, and the hook off unless a variant wants it. */
  static final Map<String, String> SITE =
      Map.of(
          "mapreduce.job.reduces",
          Integer.toString(REDUCERS),
          "tez.grouping.min-size",
          "1",
          "tez.grouping.max-size",
          "1",
          "tez.runtime.io.sort.mb",
          "100",
          "hive.tez.container.size",
          "2048",
          "hive.stats.column.autogather",
          "false",
          "hive.strict.checks.cartesian.product",
          "false",
          // So that the products are too many for a map join at the smaller size too.
          "hive.auto.convert.join.noconditionaltask.size",
          "2000000",
          "hive.explain.user",
          "false",
          "unskew.mode",
          "off");

  private static final String CHECKSUM =
      "SELECT count(*), sum(CAST(murmur_hash(*) AS BIGINT)) FROM result";
  private static final Map<String, String> IN_ONE_TASK =
      Map.of(
          "tez.grouping.min-size",
          "1000000000",
          "tez.grouping.max-size",
          "1000000000",
          "unskew.mode",
          "off");

  private static final Pattern PROBE = Pattern.compile("The probe took (\\d+) ms");

  private final EmbeddedHive hive;
  private final HiveSession session;
  private final List<Path> folders;

  Runner(EmbeddedHive hive, HiveSession session, Path files) {
    this.hive = hive;
    this.session = session;
    this.folders = List.of(files, hive.home().resolve("warehouse"));
  }

  /** The rows' checksum takes a job of its own, so it is left empty unless it is wanted. */
  Measurement measure(
      Workload workload, Variant variant, Map<String, String> settings, boolean checksRows) {
    Map<Boolean, Map<String, String>> byWhetherOfTheSite =
        settings.entrySet().stream()
            .collect(
                Collectors.partitioningBy(
                    setting -> setting.getKey().startsWith("unskew.admin."),
                    toMap(Map.Entry::getKey, Map.Entry::getValue)));
    return hive.withSiteSettings(
        requireNonNull(byWhetherOfTheSite.get(true)),
        () ->
            session.with(
                requireNonNull(byWhetherOfTheSite.get(false)),
                () -> measure(intoANewTable(workload, variant), checksRows)));
  }

  private Measurement measure(String sql, boolean checksRows) {
    try {
      return time(sql, checksRows);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private Measurement time(String sql, boolean checksRows) throws IOException {
    List<String> plan = session.query("EXPLAIN " + sql);
    Dag dag = new Dag(plan);
    outdateSamples();
    System.gc();
    TaskHistory history = hive.watchTasks();
    long logged = Files.size(hive.log());

    long start = System.nanoTime();
    session.query(sql);
    double wall = (System.nanoTime() - start) / 1e9;

    List<TaskRun> tasks = history.tasks();
    double probe = probeSeconds(logged);
    boolean onTez = !tasks.isEmpty();
    LongSummaryStatistics written = writtenFiles();
    return new Measurement(
        wall,
        onTez ? probe + tasks.stream().mapToLong(TaskRun::millis).sum() / 1000.0 : Double.NaN,
        0,
        tasks.stream().mapToDouble(task -> task.millis() / 1000.0).max().orElse(Double.NaN),
        imbalance(tasks),
        written.getSum() / 1e6,
        (double) written.getCount(),
        onTez ? tasks.stream().mapToLong(TaskRun::bytesOut).sum() / 1e6 : Double.NaN,
        probe,
        onTez ? probe + dag.secondsOn(32, tasks) : Double.NaN,
        onTez ? probe + dag.secondsOn(256, tasks) : Double.NaN,
        session.console().contains(" split, and ") ? "split" : Remedies.namedIn(plan),
        checksRows ? session.with(IN_ONE_TASK, () -> session.query(CHECKSUM)).toString() : "");
  }

  /**
   * A vertex with under 1% of the shuffled rows holds nothing up. A many-to-many join's load is
   * what comes out of it.
   */
  private static double imbalance(List<TaskRun> tasks) {
    Map<String, List<Long>> loads =
        tasks.stream()
            .filter(task -> task.vertex().startsWith("Reducer"))
            .collect(groupingBy(TaskRun::vertex, Collectors.mapping(TaskRun::load, toList())));
    long all = tasks.stream().mapToLong(TaskRun::load).sum();
    return loads.values().stream()
        .filter(ofVertex -> ofVertex.stream().mapToLong(Long::longValue).sum() >= all / 100)
        .mapToDouble(TaskHistory::imbalance)
        .max()
        .orElse(Double.NaN);
  }

  private LongSummaryStatistics writtenFiles() throws IOException {
    // Each size has a database of its own, and the earlier ones keep their last results.
    String table = "/" + session.query("SELECT current_database()").get(0) + ".db/result/";
    try (Stream<Path> all = Files.walk(hive.home().resolve("warehouse"))) {
      return all.filter(file -> Files.isRegularFile(file) && file.toString().contains(table))
          .filter(file -> !file.getFileName().toString().startsWith("."))
          .mapToLong(file -> file.toFile().length())
          .summaryStatistics();
    }
  }

  /** A run of its own, since looking at the heap stops the tasks. */
  double peakMegabytes(Workload workload, Variant variant, Map<String, String> settings) {
    return LiveHeap.rangeDuring(
        () -> measure(workload, variant, settings, false), Duration.ofMillis(400), () -> true);
  }

  /** A query's rows go to a new table; an INSERT's table comes from the workload. */
  private String intoANewTable(Workload workload, Variant variant) {
    session.with(Transactions.SETTINGS, () -> session.query("DROP TABLE IF EXISTS result PURGE"));
    workload.setUp().forEach(session::execute);
    String query = requireNonNull(workload.queries().get(variant));
    return query.startsWith("INSERT") ? query : "CREATE TABLE result STORED AS ORC AS " + query;
  }

  /** So that every run pays for a whole probe. */
  void outdateSamples() {
    for (Path folder : folders) {
      try (Stream<Path> all = Files.walk(folder)) {
        for (Path file : all.filter(Files::isRegularFile).toList()) {
          Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }

  /** The time of the probes since the server's log had {@code offset} bytes. */
  double probeSeconds(long offset) throws IOException {
    try (InputStream log = Files.newInputStream(hive.log())) {
      log.skipNBytes(offset);
      return PROBE
              .matcher(new String(log.readAllBytes(), UTF_8))
              .results()
              .mapToLong(match -> Long.parseLong(match.group(1)))
              .sum()
          / 1000.0;
    }
  }
}
