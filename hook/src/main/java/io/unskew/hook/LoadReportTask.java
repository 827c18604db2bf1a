package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import io.unskew.plan.PlanNode;
import io.unskew.plan.Stage;
import io.unskew.task.LoadMeter;
import io.unskew.task.TaskLoad;
import java.io.IOException;
import java.util.Collection;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TezEdgeProperty.EdgeType;
import org.apache.hadoop.hive.ql.plan.TezWork;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * The stage after a Tez DAG that writes each join's reducer loads to the operation log, where a
 * JDBC client can read them. It serves {@code unskew.report.loads}, also when the mode is off.
 */
public final class LoadReportTask extends AddedTask {
  private static final long serialVersionUID = 1L;

  private final transient HiveConf queryConf;
  private final transient Map<String, Path> foldersByVertex = new LinkedHashMap<>();

  private LoadReportTask(HiveConf queryConf) {
    this.queryConf = queryConf;
  }

  /**
   * Gives each shuffle join on Tez a {@link LoadMeter}, and its DAG a stage that reads the notes.
   */
  static void addTo(List<Task<?>> rootTasks, HiveConf conf) throws IOException {
    Settings settings = new Settings(conf);
    for (Task<?> task : new TaskGraph(rootTasks).stagesWithJoins().keySet()) {
      if (task.getWork() instanceof TezWork && !settings.stopped) {
        OwnJar.shipWith(conf);
        LoadReportTask report = new LoadReportTask(conf);
        task.addDependentTask(report);
        Stage.withJoins(task).get().joinOperators().stream()
            .filter(join -> settings.jarIsOnLlap || !join.mainWork().getLlapMode())
            .forEach(join -> report.meter((TezWork) task.getWork(), join));
      }
    }
  }

  private void meter(TezWork dag, PlanNode join) {
    BaseWork vertex = join.work();
    Set<EdgeType> shuffles =
        EnumSet.of(EdgeType.SIMPLE_EDGE, EdgeType.CUSTOM_SIMPLE_EDGE, EdgeType.ONE_TO_ONE_EDGE);
    List<String> inputs =
        dag.getParents(vertex).stream()
            .filter(parent -> shuffles.contains(dag.getEdgeType(parent, vertex)))
            .map(BaseWork::getName)
            .collect(toList());
    // The tasks may write to the session's folder, and Hive removes it even if this stage never
    // runs.
    Path folder =
        new Path(SessionState.getHDFSSessionPath(queryConf), "unskew-loads-" + UUID.randomUUID());
    Map<Integer, String> inputsByTag = ((ReduceWork) join.mainWork()).getTagToInput();
    vertex.addDummyOp(new LoadMeter(join.operator(), inputs, inputsByTag, folder));
    foldersByVertex.put(vertex.getName(), folder);
  }

  @Override
  public int execute() {
    foldersByVertex.forEach(
        (vertex, folder) -> {
          try {
            SessionState.getConsole()
                .printInfo("Unskew loads of " + vertex + ": " + describe(collect(folder)));
          } catch (IOException | RuntimeException | LinkageError fault) {
            new Report().warn(Faults.describe("reading the loads of " + vertex, fault));
          }
        });
    return 0;
  }

  /** In task order, and once for a task that ran twice. */
  private Collection<TaskLoad> collect(Path folder) throws IOException {
    FileSystem files = folder.getFileSystem(queryConf);
    Map<Integer, TaskLoad> loads = new TreeMap<>();
    if (files.exists(folder)) {
      for (FileStatus note : files.listStatus(folder)) {
        TaskLoad load = TaskLoad.ofFileName(note.getPath().getName());
        loads.put(load.task, load);
      }
      files.delete(folder, true);
    }
    return loads.values();
  }

  private static String describe(Collection<TaskLoad> loads) {
    if (loads.isEmpty() || loads.size() < loads.iterator().next().tasksInVertex) {
      return "unknown, since not every task could report";
    }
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
