package io.unskew.rewrite.vector;

import io.unskew.exec.hashjoin.JoinedBatch;
import io.unskew.exec.vectortail.BatchColumns;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Expressions;
import io.unskew.plan.OperatorKind;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/**
 * Tells how far the operators that follow a join can work on batches, and still give what they give
 * row by row.
 */
final class InBatches {
  private InBatches() {}

  /** Whether all the operators right below this one take batches. */
  static boolean continueBelow(Operator<?> parent) {
    return parent.getChildOperators().stream().allMatch(InBatches::takesBatches);
  }

  private static boolean takesBatches(Operator<?> operator) {
    OperatorDesc desc = operator.getConf();
    switch (OperatorKind.of(desc)) {
      case PARTIAL_AGGREGATION:
        return SameInVectors.holdsForAggregation((GroupByDesc) desc) && canCompute(desc);
      case MAP_JOIN:
        return SameInVectors.holdsForMapJoin((MapJoinDesc) desc);
      case REDUCE_SINK:
        return operator instanceof ReduceSinkOperator
            && SameInVectors.holdsNatively((ReduceSinkOperator) operator)
            && Expressions.decidingFor(desc).stream().allMatch(SameInVectors::holdsForValue);
      case ROW_BY_ROW:
        // Row-mode code that needs a constant argument would not see one in what comes out of a
        // batch.
        return canCompute(desc) && (continueBelow(operator) || feedsOnlySinks(operator));
      default:
        return false;
    }
  }

  private static boolean feedsOnlySinks(Operator<?> operator) {
    return operator.getChildOperators().stream()
        .map(Operator::getConf)
        .allMatch(desc -> desc instanceof ReduceSinkDesc || desc instanceof FileSinkDesc);
  }

  static boolean canCompute(OperatorDesc desc) {
    if (HiveCompat.isTopNKey(desc)) {
      // Vectorized, it never computes a partition key.
      return HiveCompat.topNKeys(desc).stream()
          .allMatch(
              key ->
                  !(key instanceof ExprNodeGenericFuncDesc) && SameInVectors.holdsForGroupKey(key));
    }
    if (desc instanceof FilterDesc) {
      ExprNodeDesc predicate = ((FilterDesc) desc).getPredicate();
      return SameInVectors.holdsForFilter(predicate) || fitsRowByRow(predicate);
    }
    return Expressions.evaluatedBy(desc)
        .filter(
            all ->
                all.stream()
                    .allMatch(value -> SameInVectors.holdsForValue(value) || fitsRowByRow(value)))
        .isPresent();
  }

  /**
   * Whether a {@link RowByRow} can compute it. That evaluates a whole batch ahead, and equal
   * arguments only once. A computed timestamp can lie outside a batch's range.
   */
  static boolean fitsRowByRow(ExprNodeDesc value) {
    TypeInfo type = value.getTypeInfo();
    if (!Expressions.isPure(value)
        || !JoinedBatch.holds(type)
        || type.equals(TypeInfoFactory.timestampTypeInfo)) {
      return false;
    }
    try {
      // A function may announce one type to the compiler and give another.
      return ExprNodeEvaluatorFactory.get(value.clone())
          .initialize(BatchColumns.inspectorOf(columnsOf(value)))
          .getTypeName()
          .equals(type.getTypeName());
    } catch (HiveException refused) {
      return false;
    }
  }

  static List<ExprNodeColumnDesc> columnsOf(ExprNodeDesc value) {
    Map<String, ExprNodeColumnDesc> byName = new LinkedHashMap<>();
    Expressions.columns(value).forEach(column -> byName.put(column.getColumn(), column));
    return new ArrayList<>(byName.values());
  }
}
