package io.unskew.hook;

import static java.util.Collections.emptyList;

import io.unskew.hive.Wiring;
import io.unskew.plan.Stage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.hadoop.hive.ql.exec.ConditionalTask;
import org.apache.hadoop.hive.ql.exec.Task;
import org.jspecify.annotations.Nullable;

/** The tasks of a statement. */
final class TaskGraph {
  private final List<Task<?>> roots;

  /** Takes the very list that Hive will run. */
  TaskGraph(List<Task<?>> roots) {
    this.roots = roots;
  }

  /**
   * The tasks whose stages are {@code wanted}, by the task before which their probe belongs. For a
   * stage that a conditional task may pick, that is the conditional task, which ignores its picks'
   * parents.
   */
  Map<Task<?>, List<Task<?>>> stages(Predicate<Stage> wanted) {
    Map<Task<?>, Task<?>> conditions = new HashMap<>();
    Set<Task<?>> tasks = all();
    for (Task<?> task : tasks) {
      if (task instanceof ConditionalTask) {
        ((ConditionalTask) task).getListTasks().forEach(pick -> conditions.put(pick, task));
      }
    }
    Map<Task<?>, List<Task<?>>> stages = new LinkedHashMap<>();
    for (Task<?> task : tasks) {
      if (Stage.of(task).filter(wanted).isPresent()) {
        stages.computeIfAbsent(outermost(task, conditions), key -> new ArrayList<>()).add(task);
      }
    }
    return stages;
  }

  private static Task<?> outermost(Task<?> task, Map<Task<?>, Task<?>> conditions) {
    Task<?> condition = conditions.get(task);
    return condition == null ? task : outermost(condition, conditions);
  }

  void insertBefore(Task<?> task, ProbeTask probe) {
    Set<Task<?>> tasks = all();
    // The one step that can fail, on an unmodifiable list, comes first.
    if (roots.contains(task)) {
      Collections.replaceAll(roots, task, probe);
    }
    for (Task<?> other : tasks) {
      Collections.replaceAll(orNone(other.getChildTasks()), task, probe);
      Collections.replaceAll(orNone(other.getBackupChildrenTasks()), task, probe);
    }
    probe.setParentTasks(task.getParentTasks());
    probe.setRootTask(task.isRootTask());
    task.setParentTasks(null);
    task.setRootTask(false);
    probe.addDependentTask(task);
  }

  Set<Task<?>> all() {
    return Wiring.tasksFrom(roots);
  }

  private static List<Task<?>> orNone(@Nullable List<Task<?>> tasks) {
    return tasks == null ? emptyList() : tasks;
  }
}
