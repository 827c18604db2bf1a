package io.unskew.it;

import io.unskew.embedded.TaskRun;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.logging.log4j.Level;
import org.apache.logging.log4j.core.config.Configurator;

/** The shared Hive on MapReduce, where a reducer's counters are to be had only from the log. */
final class MapReduceHive {
  private static final Pattern JOB =
      Pattern.compile("(Stage-\\d+) map = .*\\R+Ended Job = job_(\\w+)");
  private static final Pattern TASK =
      Pattern.compile("Final Counters for attempt_(\\w+)_([mr])_(\\d+)_0: .*((?:\\R\\t.*)++)");
  private static final Pattern COUNTER = Pattern.compile("\\t\\t(.+)=(\\d+)");

  private final TestHive hive;

  MapReduceHive(TestHive hive) {
    this.hive = hive;
    Configurator.setLevel("org.apache.hadoop.mapred.Task", Level.INFO);
  }

  /** Runs a query without the hook and with it. A task's vertex is its stage. */
  Comparison query(String sql, String... settings) {
    return new Comparison(
        run(sql, TestHive.with(settings, "unskew.mode=off")),
        run(sql, TestHive.with(settings, "unskew.report.all=true")));
  }

  Outcome run(String sql, String... settings) {
    ServerLog log = new ServerLog(hive.embedded());
    Outcome outcome = hive.run(sql, TestHive.with(settings, "hive.execution.engine=mr"));
    Map<String, String> stages = new HashMap<>();
    JOB.matcher(outcome.console()).results().forEach(job -> stages.put(job.group(2), job.group(1)));
    List<TaskRun> tasks =
        TASK.matcher(log.text()).results().map(task -> describe(task, stages)).toList();
    return new Outcome(outcome.rows(), outcome.console(), outcome.audit(), tasks);
  }

  private static TaskRun describe(MatchResult task, Map<String, String> stages) {
    Map<String, Long> counters = new HashMap<>();
    COUNTER
        .matcher(task.group(4))
        .results()
        .forEach(counter -> counters.put(counter.group(1), Long.valueOf(counter.group(2))));
    String job = task.group(1);
    String vertex = stages.get(job) + (task.group(2).equals("m") ? " map" : "");
    long rowsIn = counters.getOrDefault("Reduce input records", 0L);
    return new TaskRun(job, vertex, Integer.parseInt(task.group(3)), 0, rowsIn, 0, 0, counters);
  }
}
