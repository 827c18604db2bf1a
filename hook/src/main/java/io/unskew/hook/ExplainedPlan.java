package io.unskew.hook;

import io.unskew.exec.hashjoin.BatchJoin;
import io.unskew.exec.vectortail.ToRows;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.RowCounts;
import io.unskew.hive.Wiring;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.ExplainWork;
import org.apache.hadoop.hive.ql.plan.TezWork;

/** The last touches to a changed plan that is shown, and never run. */
final class ExplainedPlan {
  private ExplainedPlan() {}

  static void finish(ExplainWork explain) {
    Map<String, Long> counts = explain.getConfig().getOpIdToRuntimeNumRows();
    for (BatchJoin<?> join : addedJoins(explain)) {
      if (counts != null) {
        RowCounts.show(join, counts);
        Wiring.below(join).forEach(operator -> RowCounts.show(operator, counts));
      }
      // This form has no line for an operator in row mode, and its JSON fails on one with children.
      if (explain.isVectorizationOnly()) {
        join.withThoseAddedBelow().stream()
            .filter(
                added ->
                    added instanceof ToRows
                        || (added.equals(join) && !join.getConf().isVectorized()))
            .forEach(last -> last.setChildOperators(new ArrayList<>()));
      }
    }
  }

  private static List<BatchJoin<?>> addedJoins(ExplainWork explain) {
    List<BatchJoin<?>> joins = new ArrayList<>();
    for (Task<?> task : new TaskGraph(HiveCompat.rootTasks(explain)).all()) {
      if (task.getWork() instanceof TezWork) {
        ((TezWork) task.getWork())
            .getAllWork().stream()
                .flatMap(vertex -> vertex.getAllOperators().stream())
                .filter(BatchJoin.class::isInstance)
                .forEach(join -> joins.add((BatchJoin<?>) join));
      }
    }
    return joins;
  }
}
