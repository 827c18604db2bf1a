package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.unskew.hive.Wiring;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/**
 * Follows a shuffle's rows on to the files in which their order shows. A later shuffle keeps much
 * of that order; an aggregation does not.
 */
final class WayToFiles {
  private final Stage stage;

  private final List<PlanNode> sinksInOrder = new ArrayList<>();

  WayToFiles(Stage stage, PlanNode consumer) {
    this.stage = stage;

    Set<Operator<?>> reached = new HashSet<>();
    Deque<PlanNode> open = new ArrayDeque<>(singletonList(consumer));
    while (!open.isEmpty()) {
      PlanNode node = open.remove();
      if (!(node.desc() instanceof GroupByDesc) && reached.add(node.operator())) {
        open.addAll(pass(node));
      }
    }
  }

  /** Returns the nodes that get its rows. */
  private List<PlanNode> pass(PlanNode node) {
    if (node.desc() instanceof FileSinkDesc) {
      sinksInOrder.add(node);
    }

    List<PlanNode> next = new ArrayList<>();
    node.operator().getChildOperators().forEach(child -> next.add(node.at(child)));
    stage.reducerFedBy(node.operator()).ifPresent(next::add);
    return next;
  }

  Stream<FileSinkDesc> tablesInOrder() {
    return sinksInOrder.stream().flatMap(sink -> tablesOf(sink).stream());
  }

  /** On MapReduce, a later shuffle is another job, which reads what this sink writes. */
  private List<FileSinkDesc> tablesOf(PlanNode sink) {
    FileSinkDesc written = (FileSinkDesc) sink.desc();
    if (Writes.lasts(written)) {
      return singletonList(written);
    }
    return Writes.lasting(
        Wiring.tasksFrom(singletonList(stage.task())).stream()
            .filter(task -> !task.equals(stage.task()))
            .flatMap(task -> Stage.of(task).map(Stage::vertices).orElse(emptyList()).stream())
            .flatMap(vertex -> vertex.getAllOperators().stream()));
  }
}
