package io.unskew.bench;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.cli.terminal.Progress;
import io.unskew.cli.user.TextFiles;
import io.unskew.embedded.EmbeddedHive;
import io.unskew.embedded.HiveSession;
import io.unskew.embedded.TaskHistory;
import io.unskew.embedded.TaskRun;
import java.io.IOException;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Runs the statements of {@code warehouse.sql} on {@link TpcDs}, without Unskew and with it, and
 * finds each one's worst vertex.
 */
record NightlyJobs(EmbeddedHive hive, HiveSession session) {
  private static final long LARGE = 10_000;
  private static final double STRAGGLER = 1.5;
  private static final int MOST_REDUCERS = 12;
  private static final Pattern REASON = Pattern.compile("Unskew: (Reducer \\d+), .*");

  /** Hive's defaults, but for the sizes, which are about a hundredth. */
  private static final Map<String, String> SETTINGS =
      Map.ofEntries(
          Map.entry("mapreduce.job.reduces", "-1"),
          Map.entry("hive.exec.reducers.bytes.per.reducer", "400000"),
          Map.entry("hive.exec.reducers.max", Integer.toString(MOST_REDUCERS)),
          Map.entry("hive.auto.convert.join.noconditionaltask.size", "100000"),
          Map.entry("tez.runtime.io.sort.mb", "16"),
          Map.entry("unskew.min.rows", Long.toString(LARGE)),
          Map.entry("unskew.report.all", "true"),
          Map.entry("hive.stats.column.autogather", "true"),
          Map.entry("hive.support.concurrency", "true"),
          Map.entry("hive.txn.manager", "org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"));

  private record Job(String name, List<String> setUp, String statement) {}

  private record Run(String worstVertex, double imbalance, String console, List<String> rows) {}

  String run(Progress progress) throws IOException {
    progress.step("Writing TPC-DS tables");
    TpcDs.create(session, hive.home().resolve("tpcds"));
    MarkdownTable table =
        new MarkdownTable("statement", "stock Hive", "Unskew", "what Unskew says of a straggler");
    List<Job> jobs = jobs();
    int[] even = new int[2];
    for (Job job : jobs) {
      progress.step("Warehouse: " + job.name());
      Run off = session.with(SETTINGS, () -> run(job, "off"));
      Run on = session.with(SETTINGS, () -> run(job, "on"));
      if (!off.rows().equals(on.rows())) {
        throw new IllegalStateException(job.name() + " returned different rows");
      }
      even[0] += off.imbalance() <= STRAGGLER ? 1 : 0;
      even[1] += on.imbalance() <= STRAGGLER ? 1 : 0;
      String said =
          REASON
              .matcher(on.console())
              .results()
              .filter(line -> line.group(1).equals(on.worstVertex()))
              .map(MatchResult::group)
              .reduce("", (first, last) -> last);
      table.add(
          job.name(),
          MarkdownTable.number(off.imbalance(), 2),
          MarkdownTable.number(on.imbalance(), 2),
          on.imbalance() <= STRAGGLER ? "" : said.isEmpty() ? on.worstVertex() : said);
    }
    Targets targets = new Targets();
    targets.atLeast(
        "statements with no large vertex above 1.5x, %% (stock Hive: %d of %d)"
            .formatted(even[0], jobs.size()),
        100.0 * even[1] / jobs.size(),
        95);
    return table + "\n" + targets;
  }

  /**
   * Each begins with a comment that names it. Its last statement is measured; a job that writes,
   * writes {@code target}.
   */
  private static List<Job> jobs() {
    return Stream.of(TextFiles.resource(NightlyJobs.class, "warehouse.sql").split("(?m)^-- "))
        .filter(text -> !text.isBlank())
        .map(
            text -> {
              String[] nameAndSql = text.split("\n", 2);
              List<String> statements =
                  Stream.of(nameAndSql[1].split(";"))
                      .map(String::strip)
                      .filter(sql -> !sql.isEmpty())
                      .toList();
              return new Job(
                  nameAndSql[0],
                  statements.subList(0, statements.size() - 1),
                  statements.get(statements.size() - 1));
            })
        .toList();
  }

  private Run run(Job job, String mode) {
    session.execute("DROP TABLE IF EXISTS target PURGE");
    job.setUp().forEach(session::execute);
    TaskHistory history = hive.watchTasks();
    List<String> rows =
        session.with(Map.of("unskew.mode", mode), () -> session.query(job.statement()));
    String console = session.console();
    Map<String, Double> byVertex =
        history.tasks().stream()
            .filter(task -> task.vertex().startsWith("Reducer"))
            .collect(
                groupingBy(
                    TaskRun::vertex,
                    Collectors.collectingAndThen(
                        Collectors.summarizingLong(TaskRun::load), NightlyJobs::imbalance)));
    Map.Entry<String, Double> worst =
        byVertex.entrySet().stream().max(Map.Entry.comparingByValue()).orElse(Map.entry("", 1.0));
    List<String> result =
        job.statement().contains("target")
            ? session.query("SELECT count(*), sum(CAST(murmur_hash(*) AS BIGINT)) FROM target")
            : rows;
    return new Run(worst.getKey(), worst.getValue(), console, result.stream().sorted().toList());
  }

  /** A lone reducer is held against the reducers that its rows could have had. */
  private static double imbalance(LongSummaryStatistics loads) {
    if (loads.getMax() < LARGE) {
      return 1;
    }
    return loads.getCount() == 1
        ? Math.min(MOST_REDUCERS, (double) loads.getMax() / LARGE)
        : loads.getMax() / loads.getAverage();
  }
}
