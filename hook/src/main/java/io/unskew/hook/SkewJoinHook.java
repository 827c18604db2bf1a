package io.unskew.hook;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Hints;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.ShuffleJoin;
import io.unskew.plan.Stage;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ExplainTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.parse.AbstractSemanticAnalyzerHook;
import org.apache.hadoop.hive.ql.parse.HiveSemanticAnalyzerHookContext;

/**
 * Unskew's entry point, for {@code hive.semantic.analyzer.hook}.
 *
 * <p>It runs before Hive has authorized the statement, and under the compile lock. So it reads no
 * data: it only puts a {@link ProbeTask} in front of each stage that has a shuffle join.
 */
public final class SkewJoinHook extends AbstractSemanticAnalyzerHook {
  @Override
  public void postAnalyze(HiveSemanticAnalyzerHookContext context, List<Task<?>> rootTasks) {
    Report report = new Report();
    try {
      HiveConf conf = (HiveConf) context.getConf();
      // EXECUTE runs a copy of the prepared plan, and comes here again.
      boolean prepares = String.valueOf(context.getHiveOperation()).equals("PREPARE");
      if (!prepares && !"off".equalsIgnoreCase(conf.getTrimmed(Setting.MODE.name()))) {
        addProbes(context, conf, rootTasks, report);
      }
      if (!prepares && Setting.REPORT_LOADS.in(conf)) {
        LoadReportTask.addTo(rootTasks, conf);
      }
    } catch (Throwable fault) {
      report.fault("reading the plan", fault);
    }
  }

  private static void addProbes(
      HiveSemanticAnalyzerHookContext context,
      HiveConf conf,
      List<Task<?>> rootTasks,
      Report report) {
    String sql = context.getCommand();
    boolean explains = rootTasks.size() == 1 && rootTasks.get(0) instanceof ExplainTask;
    TaskGraph graph =
        new TaskGraph(
            explains
                ? HiveCompat.rootTasks(((ExplainTask) rootTasks.get(0)).getWork())
                : rootTasks);
    Map<Task<?>, List<Stage>> stages = graph.stagesWithJoins();
    if (stages.isEmpty() && !Hints.mayBeIn(sql)) {
      return;
    }
    Settings settings = new Settings(conf);
    Set<ReadEntity> inputs =
        explains
            ? HiveCompat.inputs(((ExplainTask) rootTasks.get(0)).getWork().getAnalyzer())
            : context.getInputs();
    Hints hints = new Hints(sql, inputs, conf);
    hints
        .problems(
            () ->
                stages.values().stream()
                    .flatMap(List::stream)
                    .flatMap(stage -> ShuffleJoin.allIn(stage).stream())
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
}
