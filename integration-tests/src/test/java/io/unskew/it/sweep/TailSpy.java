package io.unskew.it.sweep;

import io.unskew.exec.hashjoin.BatchJoinDesc;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.tez.TezTask;
import org.apache.hadoop.hive.ql.hooks.ExecuteWithHookContext;
import org.apache.hadoop.hive.ql.hooks.HookContext;

/** Notes which of Unskew's joins a query really ran. EXPLAIN would compile it a second time. */
public final class TailSpy implements ExecuteWithHookContext {
  static final String SETTING = "hive.exec.post.hooks=" + TailSpy.class.getName();

  private static volatile List<BatchJoinDesc> lastJoins = List.of();

  static List<BatchJoinDesc> lastJoins() {
    return lastJoins;
  }

  @Override
  public void run(HookContext context) throws ReflectiveOperationException {
    // Its return type differs between Hive 3 and 4.
    Object roots = QueryPlan.class.getMethod("getRootTasks").invoke(context.getQueryPlan());
    lastJoins =
        withDescendants((List<?>) roots)
            .filter(TezTask.class::isInstance)
            .map(TezTask.class::cast)
            .flatMap(task -> task.getWork().getAllWork().stream())
            .flatMap(work -> work.getAllOperators().stream())
            .map(Operator::getConf)
            .filter(BatchJoinDesc.class::isInstance)
            .map(BatchJoinDesc.class::cast)
            .toList();
  }

  private static Stream<?> withDescendants(List<?> tasks) {
    return tasks == null
        ? Stream.empty()
        : Stream.concat(
            tasks.stream(),
            tasks.stream().flatMap(task -> withDescendants(((Task<?>) task).getChildTasks())));
  }
}
