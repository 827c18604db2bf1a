package io.unskew.plan;

import static java.util.Collections.emptySet;
import static java.util.Collections.singletonList;

import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * Tells whether every attempt of a task gives a sink the same keys, for the same source rows. A
 * routing that reads more of the key than Hive's does needs that: otherwise a row can go to one
 * reducer in the first attempt and to another in the second, and is counted twice or not at all.
 * The other columns may differ.
 */
final class RepeatableKeys {
  private RepeatableKeys() {}

  static boolean reach(Stage stage, PlanNode sink) {
    return repeats(stage, sink, emptySet());
  }

  /** Whether {@code node} emits the same rows in every attempt, as far as these columns go. */
  private static boolean repeats(Stage stage, PlanNode node, Set<String> columns) {
    OperatorDesc desc = node.desc();
    Optional<List<ExprNodeDesc>> deciding = decidingFor(desc, columns);
    if (!deciding.isPresent()) {
      return Determinism.repeatsRows(stage, node, window -> false);
    }
    Set<String> read =
        desc instanceof SelectDesc || desc instanceof FilterDesc
            ? Backtracking.inputsOf(desc, columns)
            : Expressions.columnNames(deciding.get());
    List<PlanNode> upstream =
        node.parent().isPresent()
            ? singletonList(node.parent().get())
            : stage.sinksFeeding(node, 0);
    return deciding.get().stream().allMatch(Expressions::isPureOrARuntimeFilter)
        && !upstream.isEmpty()
        && upstream.stream().allMatch(source -> repeats(stage, source, read));
  }

  /**
   * The expressions that decide which rows an operator emits, and what these columns hold. Empty
   * where its columns cannot be told apart, so that all must repeat.
   */
  private static Optional<List<ExprNodeDesc>> decidingFor(OperatorDesc desc, Set<String> columns) {
    List<ExprNodeDesc> deciding = new ArrayList<>();
    if (desc instanceof SelectDesc || desc instanceof FilterDesc) {
      deciding.addAll(Backtracking.decidingFor(desc, columns));
    } else if (desc instanceof GroupByDesc && areKeysOf((GroupByDesc) desc, columns)) {
      deciding.addAll(HiveCompat.keys((GroupByDesc) desc));
    } else if (desc instanceof ReduceSinkDesc
        && ((ReduceSinkDesc) desc).getTopN() < 0
        && !Expressions.dealsAtRandom(desc)) {
      ReduceSinkDesc sink = (ReduceSinkDesc) desc;
      deciding.addAll(BucketNumber.inputsOfKeyOf(sink));
      deciding.addAll(HiveCompat.partitionColumns(sink));
      deciding.addAll(
          Backtracking.valuesOf(
              columns, HiveCompat.valueNames(sink), HiveCompat.valueColumns(sink)));
    } else {
      return Optional.empty();
    }
    return Optional.of(deciding);
  }

  private static boolean areKeysOf(GroupByDesc groupBy, Set<String> columns) {
    List<String> names = HiveCompat.outputNames(groupBy);
    return names
        .subList(0, names.size() - HiveCompat.aggregations(groupBy).size())
        .containsAll(columns);
  }
}
