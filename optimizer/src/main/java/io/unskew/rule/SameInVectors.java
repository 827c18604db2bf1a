package io.unskew.rule;

import static java.util.Collections.emptyList;

import io.unskew.hive.HiveCompat;
import io.unskew.plan.Expressions;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * Tells the operators that give the same results vectorized as row by row.
 *
 * <p>What follows a merge join always runs row by row, and many of Hive's vectorized functions
 * differ from those at the edges: a tinyint does not overflow, a float is computed as a double. A
 * copy that used them would give other values than stock Hive does.
 */
final class SameInVectors {
  private static final Pattern EXACT_TYPE = Pattern.compile("boolean|\\w*int|string|date");
  private static final Pattern TEST =
      Pattern.compile("GenericUDFOP(And|Or|Null|NotNull|(Not)?Equal|(EqualOr)?(Less|Greater)Than)");
  private static final Pattern ARITHMETIC =
      Pattern.compile("GenericUDFOP(Plus|Minus|Multiply)|UDFTo(Long|Double)");
  private static final Pattern AGGREGATE = Pattern.compile("(?i)count|sum|\\$sum0|min|max");

  private SameInVectors() {}

  static boolean holdsFor(OperatorDesc desc) {
    if (desc instanceof GroupByDesc && !holdsForAggregation((GroupByDesc) desc)) {
      return false;
    }
    if (HiveCompat.isTopNKey(desc)) {
      // Vectorized, it never computes a partition key.
      return HiveCompat.topNKeys(desc).stream()
          .allMatch(
              key ->
                  !(key instanceof ExprNodeGenericFuncDesc)
                      && !Expressions.isFloating(key.getTypeInfo()));
    }
    return Expressions.evaluatedBy(desc).orElse(emptyList()).stream()
        .flatMap(Expressions::nodes)
        .allMatch(SameInVectors::holdsForNode);
  }

  /**
   * Whether a native sink sends the same bytes to the same reducers. That is relied on only for a
   * join's sinks, where Hive itself mixes both kinds.
   */
  static boolean holdsNatively(ReduceSinkOperator sink) {
    ReduceSinkDesc desc = sink.getConf();
    return HiveCompat.nativeSinksHashAlike(sink)
        && desc.getTag() >= 0
        && desc.getTopN() < 0
        && !HiveCompat.partitionColumns(desc).isEmpty()
        && HiveCompat.keyColumns(desc).stream().allMatch(SameInVectors::isExact)
        && HiveCompat.valueColumns(desc).stream()
            .allMatch(value -> isExact(value) || value.getTypeString().matches("double|decimal.*"));
  }

  /** A CHAR or VARCHAR that leaves a batch loses the bytes that are not UTF-8. */
  private static boolean holdsForNode(ExprNodeDesc node) {
    return node instanceof ExprNodeGenericFuncDesc
        ? holdsForCall((ExprNodeGenericFuncDesc) node)
        : !node.getTypeString().matches(".*(binary|char).*");
  }

  private static boolean holdsForAggregation(GroupByDesc groupBy) {
    return !groupBy.isGroupingSetsPresent()
        && HiveCompat.keys(groupBy).stream()
            .noneMatch(key -> Expressions.isFloating(key.getTypeInfo()))
        && HiveCompat.aggregations(groupBy).stream().allMatch(SameInVectors::holdsFor);
  }

  /** The vectorized minimum and maximum of floating-point numbers treat NaN differently. */
  private static boolean holdsFor(AggregationDesc aggregation) {
    String name = aggregation.getGenericUDAFName();
    return AGGREGATE.matcher(name).matches()
        && HiveCompat.parameters(aggregation).stream()
            .allMatch(
                input ->
                    name.equalsIgnoreCase("count")
                        || input.getTypeString().matches("\\w*int|decimal.*")
                        || (name.matches("(?i).*sum.*")
                            ? input.getTypeString().equals("double")
                            : isExact(input)));
  }

  private static boolean holdsForCall(ExprNodeGenericFuncDesc call) {
    String name = Expressions.functionName(call);
    List<ExprNodeDesc> arguments = call.getChildren();
    if (TEST.matcher(name).matches()) {
      return arguments.stream()
          .allMatch(a -> isExact(a) && a.getTypeInfo().equals(arguments.get(0).getTypeInfo()));
    }
    return ARITHMETIC.matcher(name).matches()
        && call.getTypeString().matches("bigint|double")
        && arguments.stream()
            .allMatch(
                a ->
                    a.getTypeString().matches("\\w*int")
                        || a.getTypeInfo().equals(call.getTypeInfo()));
  }

  private static boolean isExact(ExprNodeDesc value) {
    return EXACT_TYPE.matcher(value.getTypeString()).matches();
  }
}
