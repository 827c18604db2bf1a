package io.unskew.plan;

import static java.util.Collections.emptyList;

import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PTFDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.TableScanDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;

/** How alike two attempts of the same task are, as seen at one of its sinks. */
public enum Determinism {
  /** The same keys, for the same source rows, in the same order. Other columns may differ. */
  SEQUENCE,
  /** The same multiset of rows, in any order. */
  ROWS,
  /** Nothing is known beyond what Hive itself needs: that the task has the same input. */
  UNKNOWN;

  private static final Set<String> EXACT_AGGREGATES =
      new HashSet<>(Arrays.asList("count", "min", "max", "sum", "$sum0"));

  static Determinism of(Stage stage, PlanNode sink) {
    List<ExprNodeDesc> routedBy = BucketNumber.inputsOfKeyOf(sink.sinkDesc());
    routedBy.addAll(HiveCompat.partitionColumns(sink.sinkDesc()));
    if (repeatsSequence(sink, Expressions.columnNames(routedBy))
        && routedBy.stream().allMatch(Expressions::isPure)) {
      return SEQUENCE;
    }
    return !followsPartialAggregation(sink) && repeatsRows(stage, sink, window -> false)
        ? ROWS
        : UNKNOWN;
  }

  /** A file scan, selects and filters, in which all that leads to a key or a filter is pure. */
  private static boolean repeatsSequence(PlanNode node, Set<String> deciding) {
    Optional<PlanNode> parent = node.parent();
    if (!parent.isPresent()) {
      return scansFiles(node);
    }
    OperatorDesc desc = parent.get().desc();
    if (!(desc instanceof SelectDesc
        || desc instanceof FilterDesc
        || desc instanceof TableScanDesc)) {
      return repeatsEveryColumn(parent.get());
    }
    return Backtracking.decidingFor(desc, deciding).stream().allMatch(Expressions::isPure)
        && repeatsSequence(parent.get(), Backtracking.inputsOf(desc, deciding));
  }

  private static boolean repeatsEveryColumn(PlanNode node) {
    OperatorDesc desc = node.desc();
    if (desc instanceof TableScanDesc) {
      return scansFiles(node);
    }
    boolean pure =
        (desc instanceof SelectDesc || desc instanceof FilterDesc)
            && Expressions.decidingFor(desc).stream().allMatch(Expressions::isPure);
    return (pure || isAKnownLateralView(desc))
        && node.maker().filter(Determinism::repeatsEveryColumn).isPresent();
  }

  private static boolean isAKnownLateralView(OperatorDesc desc) {
    return desc instanceof UDTFDesc
        ? Step.Explode.follows(desc)
        : OperatorKind.of(desc) == OperatorKind.LATERAL_VIEW;
  }

  private static boolean scansFiles(PlanNode node) {
    return node.desc() instanceof TableScanDesc
        && node.mainWork() instanceof MapWork
        && new Scan(node).readsFiles();
  }

  /** A hash aggregation flushes when memory runs short, so its partial groups vary. */
  private static boolean followsPartialAggregation(PlanNode node) {
    Optional<PlanNode> parent = node.parent();
    if (!parent.isPresent()) {
      return false;
    }
    return OperatorKind.of(parent.get().desc()) == OperatorKind.PARTIAL_AGGREGATION
        || followsPartialAggregation(parent.get());
  }

  /** Whether everything upstream, in every vertex, gives the same rows in whatever order. */
  static boolean repeatsRows(Stage stage, PlanNode node, Predicate<Operator<?>> windowRepeats) {
    if (node.desc() instanceof TableScanDesc) {
      return scansFiles(node) && ((TableScanDesc) node.desc()).getRowLimit() < 0;
    }
    if (node.desc() instanceof PTFDesc
        ? !windowRepeats.test(node.operator())
        : !ignoresOrder(node.desc())) {
      return false;
    }
    List<PlanNode> upstream = upstreamOf(stage, node);
    int inputs = inputsOf(node);
    boolean allFound = upstream.size() >= inputs && !(inputs > 1 && isSortMerge(node));
    return allFound
        && upstream.stream().allMatch(source -> repeatsRows(stage, source, windowRepeats));
  }

  static Stream<String> impureCallsAbove(Stage stage, PlanNode node) {
    return Stream.concat(
        Expressions.decidingFor(node.desc()).stream()
            .filter(each -> !Expressions.isRuntimeFilter(each))
            .flatMap(Expressions::impureCalls),
        upstreamOf(stage, node).stream().flatMap(source -> impureCallsAbove(stage, source)));
  }

  private static List<PlanNode> upstreamOf(Stage stage, PlanNode node) {
    List<PlanNode> upstream = new ArrayList<>();
    node.maker().ifPresent(upstream::add);
    for (int position = 0; position < inputsOf(node); position++) {
      upstream.addAll(stage.sinksFeeding(node, position));
    }
    return upstream;
  }

  private static int inputsOf(PlanNode node) {
    return node.desc() instanceof JoinDesc ? ((JoinDesc) node.desc()).getTagOrder().length : 1;
  }

  private static boolean isSortMerge(PlanNode join) {
    return join.desc() instanceof CommonMergeJoinDesc && join.parent().isPresent();
  }

  private static boolean ignoresOrder(OperatorDesc desc) {
    if (isAKnownLateralView(desc)) {
      return true;
    }
    if (desc instanceof ReduceSinkDesc
        && (((ReduceSinkDesc) desc).getTopN() >= 0 || dealsAtRandom((ReduceSinkDesc) desc))) {
      return false;
    }
    if (desc instanceof GroupByDesc && !isExact((GroupByDesc) desc)) {
      return false;
    }

    return Expressions.evaluatedBy(desc).isPresent()
        && Expressions.decidingFor(desc).stream().allMatch(Expressions::isPureOrARuntimeFilter);
  }

  /** A broadcast has no partition columns either, but every reader gets all of its rows. */
  private static boolean dealsAtRandom(ReduceSinkDesc sink) {
    return Expressions.dealsAtRandom(sink) && sink.getTag() < 0;
  }

  /** Floating-point sums round by their order, and which of 0.0 and -0.0 is kept varies too. */
  private static boolean isExact(GroupByDesc groupBy) {
    boolean known =
        HiveCompat.aggregations(groupBy).stream()
            .allMatch(
                a -> EXACT_AGGREGATES.contains(a.getGenericUDAFName().toLowerCase(Locale.ROOT)));
    return known
        && Expressions.evaluatedBy(groupBy).orElse(emptyList()).stream()
            .noneMatch(input -> Types.isFloating(input.getTypeInfo()));
  }
}
