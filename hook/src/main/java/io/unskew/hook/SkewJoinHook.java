package io.unskew.hook;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Hints;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.BucketJoin;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Stage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ExplainTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;
import org.apache.hadoop.hive.ql.session.SessionState;

/**
 * Unskew's entry point, for {@code hive.semantic.analyzer.hook}.
 *
 * <p>It runs before Hive has authorized the statement, and under the compile lock. So it reads no
 * data: it only puts a {@link ProbeTask} in front of each stage that has a shuffle worth a look.
 */
public final class SkewJoinHook extends AbstractSemanticAnalyzerHook {
  @Override
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks) {
    HiveConf conf = (HiveConf) context.getConf();
    VerdictReporter report = new VerdictReporter(conf);
    try {
      // EXECUTE runs a copy of the prepared plan, and comes here again.
      boolean prepares = String.valueOf(context.getHiveOperation()).equals("PREPARE");
      if (prepares) {
        return;
      }
      boolean isOn = !"off".equalsIgnoreCase(conf.getTrimmed(Setting.MODE.name()));
      if (Setting.REPORT_LOADS.in(conf)) {
        // A probe adds this to its own stage.
        for (List<Task<?>> tasks :
            new TaskGraph(rootTasks)
                .stages(stage -> !isOn || !isWorthAProbe(stage, conf))
                .values()) {
          for (Task<?> task : tasks) {
            LoadReportTask.addAfter(
                task,
                emptyList(),
                SessionState.getHDFSSessionPath(conf),
                conf,
                new Settings(conf),
                report);
          }
        }
      }
      if (isOn) {
        addProbes(context, conf, rootTasks, report);
      }
    } catch (Throwable fault) {
      report.fault("reading the plan", fault);
    }
  }

  private static void addProbes(
      HiveSemanticAnalyzerHookContext context,
      HiveConf conf,
      List<Task<?>> rootTasks,
      VerdictReporter report) {
    String sql = context.getCommand();
    boolean explains = rootTasks.size() == 1 && rootTasks.get(0) instanceof ExplainTask;
    if (explains) {
      report.isOfAnExplain();
    }
    TaskGraph graph =
        new TaskGraph(
            explains
                ? HiveCompat.rootTasks(((ExplainTask) rootTasks.get(0)).getWork())
                : rootTasks);
    if (!graph.stages(stage -> !stage.consumers().isEmpty()).isEmpty()) {
      // A mistyped size gate may be the reason why nothing else is said.
      Typos.in(conf).forEach(report::warn);
    }
    Map<Task<?>, List<Task<?>>> stages = graph.stages(stage -> isWorthAProbe(stage, conf));
    if (stages.isEmpty() && !Hints.mayBeIn(sql)) {
      return;
    }
    Settings settings = new Settings(conf);
    Typos.in(ServerSite.current()).forEach(report::warn);
    Hints hints = new Hints(sql, context.getInputs(), conf);
    hints
        .problems(
            () ->
                stages.values().stream()
                    .flatMap(List::stream)
                    .flatMap(
                        task -> Shuffle.worthALook(Stage.of(task).get(), Long.MAX_VALUE).stream())
                    .collect(toList()))
        .forEach(report::warn);
    Map<Task<?>, ProbeTask> probes = new LinkedHashMap<>();
    stages.forEach(
        (task, ofTask) ->
            probes.put(task, new ProbeTask(new Probe(ofTask, conf, settings, hints, report))));
    if (explains) {
      ProbedExplainWork.install((ExplainTask) rootTasks.get(0), sql, graph, probes, report);
    } else {
      probes.forEach(graph::insertBefore);
    }
  }

  private static boolean isWorthAProbe(Stage stage, HiveConf conf) {
    if (stage.consumers().stream().anyMatch(PlanNode::isJoin)) {
      return true;
    }
    long minRows = Setting.MIN_ROWS.in(conf);
    return !Shuffle.worthALook(stage, minRows).isEmpty()
        || !BucketJoin.largeOnesIn(stage, minRows).isEmpty();
  }
}
