package io.unskew.hook;

import static java.util.Objects.requireNonNull;

import io.unskew.hive.HiveCompat;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.ExplainTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.ExplainWork;
import org.jspecify.annotations.Nullable;

/**
 * Probes when an EXPLAIN executes, so that it shows the plan that would run.
 *
 * <p>A probe stage in front of it would not do: JDBC, lineage and authorization all recognize an
 * EXPLAIN by its only root task. That task's first act is to ask its work for the result file.
 */
final class ProbedExplainWork extends ExplainWork {
  private static final long serialVersionUID = 1L;

  private transient @Nullable Runnable probing;
  private transient @Nullable VerdictReporter report;

  static void install(
      ExplainTask explain,
      String sql,
      TaskGraph graph,
      Map<Task<?>, ProbeTask> probes,
      VerdictReporter report) {
    ExplainWork original = explain.getWork();
    if (HiveCompat.showsOperators(original)) {
      ProbedExplainWork work = new ProbedExplainWork();
      work.copy(original);
      work.report = report;
      work.probing =
          () ->
              probes.forEach(
                  (task, probe) -> {
                    boolean hasVerdicts =
                        probe.run(() -> Query.explained(original.getAnalyzer(), sql));
                    probe.getWork().warn(report.takeWarnings());
                    if (hasVerdicts || !probe.getWork().getWarnings().isEmpty()) {
                      graph.insertBefore(task, probe);
                    }
                  });
      explain.setWork(work);
    }
  }

  /** Field by field, since the constructors differ between Hive's versions. */
  private void copy(ExplainWork original) {
    try {
      for (Field field : ExplainWork.class.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          field.setAccessible(true);
          field.set(this, field.get(original));
        }
      }
    } catch (IllegalAccessException e) {
      throw new LinkageError("This Hive's ExplainWork cannot be copied", e);
    }
  }

  @Override
  public Path getResFile() {
    Runnable once = probing;
    probing = null;
    try {
      if (once != null) {
        once.run();
        ExplainedPlan.finish(this);
      }
    } catch (Throwable fault) {
      requireNonNull(report).fault("explaining the plan", fault);
    }
    return super.getResFile();
  }
}
