package io.unskew.hive;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/** A stage's plan as it is now, to go back to. */
public final class PlanSnapshot {
  private final List<Runnable> restoring = new ArrayList<>();

  public PlanSnapshot(List<BaseWork> vertices, Optional<TezGraph> graph) {
    graph.ifPresent(edges -> restoring.add(edges.remember()));
    vertices.stream().flatMap(vertex -> TezGraph.worksOf(vertex).stream()).forEach(this::remember);
  }

  private void remember(BaseWork work) {
    restoring.add(ByName.remember(work));
    if (work instanceof ReduceWork) {
      Map<Integer, String> inputs = ((ReduceWork) work).getTagToInput();
      Map<Integer, String> now = new HashMap<>(inputs);
      restoring.add(
          () -> {
            inputs.clear();
            inputs.putAll(now);
          });
    }
    work.getAllOperators().forEach(this::remember);
  }

  /** {@link Wiring} never changes an operator's lists, but gives it new ones. */
  private void remember(Operator<?> operator) {
    OperatorDesc desc = operator.getConf();
    Object partitions = desc instanceof FileSinkDesc ? ((FileSinkDesc) desc).getDynPartCtx() : null;
    Stream.of(operator, desc, partitions)
        .filter(Objects::nonNull)
        .map(ByName::remember)
        .forEach(restoring::add);
  }

  public void restore() {
    restoring.forEach(Runnable::run);
  }
}
