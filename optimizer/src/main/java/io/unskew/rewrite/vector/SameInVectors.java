package io.unskew.rewrite.vector;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.BOOLEAN;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.BYTE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DATE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DECIMAL;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DOUBLE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.INT;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.LONG;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.SHORT;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.STRING;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.UNKNOWN;

import io.unskew.exec.hashjoin.JoinedBatch;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveFault;
import io.unskew.hive.JoinKind;
import io.unskew.plan.Dependence;
import io.unskew.plan.Expressions;
import io.unskew.plan.Types;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.apache.hadoop.hive.common.type.HiveDecimal;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.ReduceSinkOperator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.udf.UDFToDouble;
import org.apache.hadoop.hive.ql.udf.UDFToLong;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPAnd;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqual;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqualOrGreaterThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqualOrLessThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPGreaterThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPLessThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPMinus;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPMultiply;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPNotEqual;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPNotNull;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPNull;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPOr;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPPlus;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFToDecimal;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.DecimalTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.HiveDecimalUtils;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Tells the expressions and aggregates whose vectorized code gives the same results as their
 * row-mode code.
 *
 * <p>What follows a merge join always runs row by row, and many of Hive's vectorized functions
 * differ from those at the edges: a tinyint does not overflow, a float is computed as a double. A
 * copy that used them would give other values than stock Hive does.
 */
public final class SameInVectors {
  private static final Set<PrimitiveCategory> INTEGERS = EnumSet.of(BYTE, SHORT, INT, LONG);
  private static final Set<PrimitiveCategory> EXACT =
      EnumSet.of(BOOLEAN, BYTE, SHORT, INT, LONG, STRING, DATE);

  private static final List<Class<?>> TESTS =
      Arrays.asList(
          GenericUDFOPAnd.class,
          GenericUDFOPOr.class,
          GenericUDFOPNull.class,
          GenericUDFOPNotNull.class,
          GenericUDFOPEqual.class,
          GenericUDFOPNotEqual.class,
          GenericUDFOPLessThan.class,
          GenericUDFOPEqualOrLessThan.class,
          GenericUDFOPGreaterThan.class,
          GenericUDFOPEqualOrGreaterThan.class);
  private static final List<Class<?>> ARITHMETIC =
      Arrays.asList(GenericUDFOPPlus.class, GenericUDFOPMinus.class, GenericUDFOPMultiply.class);
  private static final List<Class<?>> CASTS = Arrays.asList(UDFToLong.class, UDFToDouble.class);

  private SameInVectors() {}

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
            .allMatch(
                value -> isExact(value) || kindOf(value) == DOUBLE || kindOf(value) == DECIMAL);
  }

  /** A test that decides which rows pass has other vectorized code than one that gives a value. */
  static boolean holdsForFilter(ExprNodeDesc predicate) {
    if (!(predicate instanceof ExprNodeGenericFuncDesc)) {
      return holdsForValue(predicate);
    }
    boolean combinesFilters =
        FunctionRegistry.isOpAnd(predicate) || FunctionRegistry.isOpOr(predicate);
    return holdsForCall((ExprNodeGenericFuncDesc) predicate)
        && predicate.getChildren().stream()
            .allMatch(
                combinesFilters ? SameInVectors::holdsForFilter : SameInVectors::holdsForValue);
  }

  public static boolean holdsForValue(ExprNodeDesc value) {
    return Expressions.nodes(value).allMatch(SameInVectors::holdsForNode);
  }

  private static boolean holdsForNode(ExprNodeDesc node) {
    if (node instanceof ExprNodeGenericFuncDesc) {
      return holdsForCall((ExprNodeGenericFuncDesc) node) && !comparesBigints(node);
    }
    if (node instanceof ExprNodeConstantDesc) {
      return JoinedBatch.holds(node.getTypeInfo())
          && kindOf(node) != PrimitiveCategory.VARCHAR
          && holdsForConstant(((ExprNodeConstantDesc) node).getValue());
    }
    return node instanceof ExprNodeColumnDesc && JoinedBatch.holds(node.getTypeInfo());
  }

  /** To give a value, Hive 3 takes the sign of their difference, which can overflow. */
  private static boolean comparesBigints(ExprNodeDesc call) {
    List<ExprNodeDesc> arguments = call.getChildren();
    return kindOf(call) == BOOLEAN && arguments.size() == 2 && kindOf(arguments.get(0)) == LONG;
  }

  /** Hive 3's vectorizer encodes a text in the default charset of the JVM that it runs in. */
  private static boolean holdsForConstant(Object value) {
    return !(value instanceof String)
        || Arrays.equals(
            ((String) value).getBytes(Charset.defaultCharset()), ((String) value).getBytes(UTF_8));
  }

  static boolean holdsForAggregation(GroupByDesc groupBy) {
    return !groupBy.isGroupingSetsPresent()
        && HiveCompat.keys(groupBy).stream().allMatch(SameInVectors::holdsForGroupKey)
        && HiveCompat.aggregations(groupBy).stream()
            .allMatch(
                each -> holdsForAggregate(each.getGenericUDAFName(), HiveCompat.parameters(each)));
  }

  static boolean holdsForGroupKey(ExprNodeDesc key) {
    return !Types.isFloating(key.getTypeInfo());
  }

  /**
   * The vectorized minimum and maximum of floating-point numbers treat NaN differently, and a sum
   * that overflows goes wrong differently in each mode.
   */
  static boolean holdsForAggregate(String name, List<ExprNodeDesc> inputs) {
    switch (name.toLowerCase(Locale.ROOT)) {
      case "count":
        return true;
      case "sum":
        return inputs.stream()
            .allMatch(
                input ->
                    isInteger(input)
                        || (kindOf(input) == DECIMAL && !mayOverflowASum(input))
                        || kindOf(input) == DOUBLE);
      case "min":
      case "max":
        return inputs.stream()
            .allMatch(
                input ->
                    isExact(input)
                        || (kindOf(input) == DECIMAL
                            && !HiveFault.VECTORIZED_DECIMAL_EXTREME_MISSES_NULLS.isPresent()));
      default:
        return false;
    }
  }

  private static boolean holdsForCall(ExprNodeGenericFuncDesc call) {
    Class<?> function = Dependence.classOf(call.getGenericUDF());
    List<ExprNodeDesc> arguments = call.getChildren();
    if (TESTS.contains(function)) {
      return arguments.stream().allMatch(a -> isExact(a) && kindOf(a) == kindOf(arguments.get(0)));
    }
    if (kindOf(call) == DECIMAL) {
      return holdsForDecimals(function, (DecimalTypeInfo) call.getTypeInfo(), arguments);
    }
    return (ARITHMETIC.contains(function) || CASTS.contains(function))
        && (kindOf(call) == LONG || kindOf(call) == DOUBLE)
        && arguments.stream().allMatch(a -> isInteger(a) || kindOf(a) == kindOf(call));
  }

  /**
   * Below the greatest precision, Hive gives a result all the digits that it can need, so nothing
   * is rounded.
   */
  private static boolean holdsForDecimals(
      Class<?> function, DecimalTypeInfo result, List<ExprNodeDesc> arguments) {
    if (function == GenericUDFToDecimal.class) {
      return isInteger(arguments.get(0))
          && result.scale() == 0
          && result.precision()
              >= HiveDecimalUtils.getPrecisionForType(
                  (PrimitiveTypeInfo) arguments.get(0).getTypeInfo());
    }
    return ARITHMETIC.contains(function)
        && result.precision() < HiveDecimal.MAX_PRECISION
        && arguments.stream().allMatch(a -> kindOf(a) == DECIMAL || isInteger(a));
  }

  /** An inner or outer join of two inputs, on nothing but equal columns. */
  static boolean holdsForMapJoin(MapJoinDesc join) {
    JoinKind kind = JoinKind.seenFrom(join, join.getPosBigTable());
    // Only Hive 4's vectorized map join is known to give the rows of its row-mode one.
    return !HiveCompat.isHive3()
        && join.getTagOrder().length == 2
        && kind.emitsEachMatch()
        && join.getConds()[0].getType() != JoinDesc.FULL_OUTER_JOIN
        && !join.isHybridHashJoin()
        && Expressions.filtersOf(join).isEmpty()
        && join.getKeys().values().stream()
            .allMatch(keys -> !keys.isEmpty() && keys.stream().allMatch(SameInVectors::isExact))
        && Expressions.evaluatedBy(join).get().stream()
            .allMatch(value -> value instanceof ExprNodeColumnDesc && holdsForValue(value));
  }

  private static boolean isExact(ExprNodeDesc value) {
    return EXACT.contains(kindOf(value));
  }

  private static boolean isInteger(ExprNodeDesc value) {
    return INTEGERS.contains(kindOf(value));
  }

  /** A sum of decimals has ten more digits, if the greatest precision leaves room for them. */
  public static boolean mayOverflowASum(ExprNodeDesc value) {
    return kindOf(value) == DECIMAL
        && ((DecimalTypeInfo) value.getTypeInfo()).precision() + 10 > HiveDecimal.MAX_PRECISION;
  }

  private static PrimitiveCategory kindOf(ExprNodeDesc value) {
    TypeInfo type = value.getTypeInfo();
    return type instanceof PrimitiveTypeInfo
        ? ((PrimitiveTypeInfo) type).getPrimitiveCategory()
        : UNKNOWN;
  }
}
