package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.meter.TaskLoad;
import io.unskew.hive.AddedTask;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Stage;
import io.unskew.remedy.split.task.SplitDecisionFile;
import io.unskew.rewrite.lower.Meters;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Load;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Split;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * The stage after a Tez DAG that reads the loads which its reducers noted. They go to the audit log
 * beside the verdicts, and under {@code unskew.report.loads} to the operation log, where a JDBC
 * client can read them.
 */
public final class LoadReportTask extends AddedTask<ProbeWork> {
  private static final long serialVersionUID = 1L;

  private final transient HiveConf queryConf;
  private final transient VerdictReporter report;
  private final transient String stage;
  private final transient Settings settings;
  private final transient Map<String, Path> foldersByVertex = new LinkedHashMap<>();
  private final transient Map<String, Verdict> verdictsByVertex = new HashMap<>();

  private LoadReportTask(
      Task<?> dag, HiveConf queryConf, VerdictReporter report, Settings settings) {
    // Hive's counter of stages belongs to the thread that compiled the query.
    super(dag.getId() + "-Loads", new ProbeWork());
    this.queryConf = queryConf;
    this.report = report;
    this.stage = dag.getId();
    this.settings = settings;
  }

  /**
   * Meters the vertices of the large verdicts and, if their loads are to be printed, all reducers.
   * Their notes go under {@code scratch}, which Hive removes even if this stage never runs.
   */
  static void addAfter(
      Task<?> dag,
      List<Verdict> verdicts,
      Path scratch,
      HiveConf conf,
      Settings settings,
      VerdictReporter report)
      throws HiveException, IOException {
    Stage stage = Stage.of(dag).get();
    if (!stage.graph().isPresent() || settings.stopped) {
      return;
    }
    LoadReportTask loads = new LoadReportTask(dag, conf, report, settings);
    verdicts.stream()
        .filter(verdict -> verdict.large && !verdict.isRefusedFor(Refusal.TABLE_OPTED_OUT))
        .forEach(verdict -> loads.verdictsByVertex.put(verdict.subject.vertex, verdict));
    Map<PlanNode, Path> meters = new LinkedHashMap<>();
    for (PlanNode consumer : stage.consumers()) {
      String vertex = stage.nameOf(consumer);
      boolean wanted =
          settings.reportsLoads
              || (loads.verdictsByVertex.containsKey(vertex)
                  && (AuditLog.isOn() || loads.isWatched(vertex)));
      if (wanted && (settings.limits.jarIsOnLlap || !consumer.work().getLlapMode())) {
        Path folder = new Path(scratch, "unskew-loads-" + UUID.randomUUID());
        meters.put(consumer, folder);
        loads.foldersByVertex.put(vertex, folder);
      }
    }
    if (!meters.isEmpty()) {
      OwnJar.shipWith(conf);
      Meters.add(stage, meters);
      dag.addDependentTask(loads);
    }
  }

  @Override
  public int execute() {
    foldersByVertex.forEach(
        (vertex, folder) -> {
          try {
            publish(vertex, collect(folder));
          } catch (IOException | RuntimeException | LinkageError fault) {
            report.warn(Faults.describe("reading the loads of " + vertex, fault));
          }
        });
    return 0;
  }

  private boolean isWatched(String vertex) {
    return Optional.ofNullable(verdictsByVertex.get(vertex)).filter(Verdict::isWatched).isPresent();
  }

  private void publish(String vertex, Collection<TaskLoad> loads) throws IOException {
    boolean complete = !loads.isEmpty() && loads.size() >= loads.iterator().next().tasksInVertex;
    if (settings.reportsLoads) {
      SessionState.getConsole()
          .printInfo(
              "Unskew loads of "
                  + vertex
                  + ": "
                  + (complete ? describe(loads) : "unknown, since not every task could report"));
    }
    Verdict verdict = verdictsByVertex.get(vertex);
    if (complete && verdict != null) {
      LongSummaryStatistics rows = loads.stream().mapToLong(load -> load.rows).summaryStatistics();
      Load load = new Load(loads.size(), rows.getMax(), rows.getSum(), Basis.MEASURED);
      report.measured(
          verdict,
          verdict.isWatched()
              ? verdict.withMeasured(load, splitOf(vertex, load))
              : verdict.withMeasured(load),
          loads.stream().mapToLong(each -> each.millis).summaryStatistics(),
          settings.reportsAll);
    }
  }

  /** A manager that met a fault has left no note. */
  private Split splitOf(String vertex, Load load) throws IOException {
    Optional<Split> found =
        new SplitDecisionFile(
                SplitDecisionFile.in(HiveCompat.scratchFolder(this), stage, vertex), queryConf)
            .split();
    if (!found.isPresent()) {
      report.faultInTheMaster(vertex);
    }
    return found.orElse(new Split(load, 0, Optional.of(Refusal.FAULT), OptionalInt.empty()));
  }

  /** In task order, and once for a task that ran twice: a failed attempt may have read less. */
  private Collection<TaskLoad> collect(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem(queryConf);
    Map<Integer, TaskLoad> loads = new TreeMap<>();
    if (files.exists(folder)) {
      for (FileStatus note : files.listStatus(folder)) {
        TaskLoad load = TaskLoad.ofFileName(note.getPath().getName());
        loads.merge(load.task, load, (one, other) -> one.rows >= other.rows ? one : other);
      }
      files.delete(folder, true);
    }
    return loads.values();
  }

  private static String describe(Collection<TaskLoad> loads) {
    return "rows "
        + loads.stream().map(load -> load.rows).collect(toList())
        + ", milliseconds "
        + loads.stream().map(load -> load.millis).collect(toList());
  }

  @Override
  public String getName() {
    return "UNSKEW_LOADS";
  }
}
