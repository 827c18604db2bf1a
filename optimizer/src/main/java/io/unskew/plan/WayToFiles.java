package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.Wiring;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;

/**
 * Follows a shuffle's rows on to the files in which their order shows. A later shuffle keeps much
 * of that order; an aggregation does not.
 */
final class WayToFiles {
  private final Stage stage;
  private final List<PlanNode> ownSinks = new ArrayList<>();
  private final List<PlanNode> sinksInOrder = new ArrayList<>();
  private final Map<Operator<?>, Integer> inputsOfLaterJoins = new HashMap<>();

  WayToFiles(Stage stage, PlanNode consumer) {
    this.stage = stage;
    for (Operator<?> operator : Wiring.below(consumer.operator())) {
      if (operator.getConf() instanceof FileSinkDesc
          && Writes.lasts((FileSinkDesc) operator.getConf())) {
        ownSinks.add(consumer.at(operator));
      }
      noteIfMapJoin(operator);
    }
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
    noteIfMapJoin(node.operator());
    List<PlanNode> next = new ArrayList<>();
    node.operator().getChildOperators().forEach(child -> next.add(node.at(child)));
    stage
        .reducerFedBy(node.operator())
        .ifPresent(
            reducer -> {
              noteInput(reducer, node);
              next.add(reducer);
            });
    return next;
  }

  private void noteIfMapJoin(Operator<?> operator) {
    if (operator.getConf() instanceof MapJoinDesc) {
      inputsOfLaterJoins.putIfAbsent(operator, ((MapJoinDesc) operator.getConf()).getPosBigTable());
    }
  }

  private void noteInput(PlanNode reducer, PlanNode sink) {
    int inputs = reducer.isJoin() ? ((JoinDesc) reducer.desc()).getTagOrder().length : 0;
    for (int input = 0; input < inputs; input++) {
      if (stage.sinksFeeding(reducer, input).stream()
          .anyMatch(feeding -> feeding.operator().equals(sink.operator()))) {
        inputsOfLaterJoins.putIfAbsent(reducer.operator(), input);
      }
    }
  }

  /** By which of its inputs the rows enter each join on their way. */
  Map<Operator<?>, Integer> inputsOfLaterJoins() {
    return inputsOfLaterJoins;
  }

  /** The reducers' own, even past an aggregation, and then the later ones. */
  List<PlanNode> fileSinks() {
    return Stream.concat(
            ownSinks.stream(), sinksInOrder.stream().filter(sink -> !isWrittenByTheReducers(sink)))
        .collect(toList());
  }

  boolean isWrittenByTheReducers(PlanNode sink) {
    return ownSinks.stream().anyMatch(own -> own.operator().equals(sink.operator()));
  }

  Stream<FileSinkDesc> tablesInOrder() {
    return sinksInOrder.stream().flatMap(sink -> tablesOf(sink).stream());
  }

  /** On MapReduce, a later shuffle is another job, which reads what this sink writes. */
  List<FileSinkDesc> tablesOf(PlanNode sink) {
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
