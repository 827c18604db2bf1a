package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ColStatistics;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDynamicValueDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeFieldDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;
import org.jspecify.annotations.Nullable;

/** Questions about Hive's expression trees. */
public final class Expressions {

  private static final Set<Dependence> WITHOUT_STATE =
      EnumSet.of(Dependence.OWN_ROW, Dependence.OUTSIDE, Dependence.USERS_CODE);

  private Expressions() {}

  /** Whether the value depends on the row alone, and only Hive's own code computes it. */
  public static boolean isPure(ExprNodeDesc expression) {
    return nodes(expression).allMatch(Expressions::isPureNode);
  }

  /**
   * The functions whose value may depend on the order of the rows. A user's function is taken at
   * its word.
   */
  public static Stream<String> callsWithState(ExprNodeDesc expression) {
    return calls(expression)
        .filter(
            call ->
                !FunctionRegistry.isDeterministic(call.getGenericUDF())
                    || !WITHOUT_STATE.contains(Dependence.of(call)))
        .map(Expressions::functionName);
  }

  /** The functions that keep an expression from being pure. */
  public static Stream<String> impureCalls(ExprNodeDesc expression) {
    return nodes(expression)
        .filter(node -> !isPureNode(node))
        .map(
            node ->
                node instanceof ExprNodeGenericFuncDesc
                    ? functionName((ExprNodeGenericFuncDesc) node)
                    : "a runtime filter");
  }

  private static Stream<ExprNodeGenericFuncDesc> calls(ExprNodeDesc expression) {
    return nodes(expression)
        .filter(ExprNodeGenericFuncDesc.class::isInstance)
        .map(ExprNodeGenericFuncDesc.class::cast);
  }

  private static String functionName(ExprNodeGenericFuncDesc call) {
    return call.getFuncText() != null
        ? call.getFuncText()
        : Dependence.classOf(call.getGenericUDF()).getSimpleName();
  }

  /** Whether it is a filter that another vertex computes as the query runs, to skip rows early. */
  public static boolean isRuntimeFilter(ExprNodeDesc expression) {
    return nodes(expression).anyMatch(ExprNodeDynamicValueDesc.class::isInstance);
  }

  /** A runtime filter drops only rows that a join would drop anyway. */
  static boolean isPureOrARuntimeFilter(ExprNodeDesc expression) {
    return isPure(expression) || isRuntimeFilter(expression);
  }

  private static boolean isPureNode(ExprNodeDesc node) {
    if (node instanceof ExprNodeGenericFuncDesc) {
      return Dependence.of((ExprNodeGenericFuncDesc) node) == Dependence.OWN_ROW;
    }
    return node instanceof ExprNodeColumnDesc
        || node instanceof ExprNodeConstantDesc
        || node instanceof ExprNodeFieldDesc;
  }

  public static Stream<ExprNodeDesc> nodes(ExprNodeDesc expression) {
    List<ExprNodeDesc> children = expression.getChildren();
    return children == null
        ? Stream.of(expression)
        : Stream.concat(Stream.of(expression), children.stream().flatMap(Expressions::nodes));
  }

  /**
   * Tells pure expressions apart. Hive's own text cannot be had of a copy: some functions fail to
   * print themselves until they are initialized.
   */
  static String identity(ExprNodeDesc expression) {
    return nodes(expression)
        .map(node -> nameOf(node) + " " + node.getTypeString())
        .collect(joining(", "));
  }

  private static String nameOf(ExprNodeDesc node) {
    if (node instanceof ExprNodeGenericFuncDesc) {
      ExprNodeGenericFuncDesc call = (ExprNodeGenericFuncDesc) node;
      return Dependence.classOf(call.getGenericUDF()).getName() + "/" + call.getChildren().size();
    }
    return node instanceof ExprNodeFieldDesc
        ? "." + ((ExprNodeFieldDesc) node).getFieldName()
        : node.getExprString();
  }

  public static Stream<ExprNodeColumnDesc> columns(ExprNodeDesc expression) {
    return nodes(expression)
        .filter(ExprNodeColumnDesc.class::isInstance)
        .map(ExprNodeColumnDesc.class::cast);
  }

  static Set<String> columnNames(List<ExprNodeDesc> expressions) {
    return expressions.stream()
        .flatMap(Expressions::columns)
        .map(ExprNodeColumnDesc::getColumn)
        .collect(toCollection(HashSet::new));
  }

  static List<ExprNodeDesc> conjuncts(ExprNodeDesc predicate) {
    return FunctionRegistry.isOpAnd(predicate)
        ? predicate.getChildren().stream().flatMap(c -> conjuncts(c).stream()).collect(toList())
        : singletonList(predicate);
  }

  /** The expressions that an operator evaluates, if it is of a kind that does nothing else. */
  public static Optional<List<ExprNodeDesc>> evaluatedBy(OperatorDesc desc) {
    List<ExprNodeDesc> all = new ArrayList<>();
    if (desc instanceof SelectDesc) {
      addIfAny(all, ((SelectDesc) desc).getColList());
    } else if (desc instanceof FilterDesc) {
      all.addAll(conjuncts(((FilterDesc) desc).getPredicate()));
    } else if (desc instanceof ReduceSinkDesc) {
      all.addAll(BucketNumber.inputsOfKeyOf((ReduceSinkDesc) desc));
      all.addAll(HiveCompat.valueColumns((ReduceSinkDesc) desc));
    } else if (desc instanceof GroupByDesc) {
      all.addAll(HiveCompat.keys((GroupByDesc) desc));
      HiveCompat.aggregations((GroupByDesc) desc)
          .forEach(a -> all.addAll(HiveCompat.parameters(a)));
    } else if (desc instanceof JoinDesc) {
      all.addAll(filtersOf((JoinDesc) desc));
      ((JoinDesc) desc).getExprs().values().forEach(all::addAll);
      if (desc instanceof MapJoinDesc) {
        ((MapJoinDesc) desc).getKeys().values().forEach(all::addAll);
      }
    } else {
      return Optional.empty();
    }
    return Optional.of(all);
  }

  /** All that an operator evaluates, with the expressions by which a sink picks a reducer. */
  public static List<ExprNodeDesc> decidingFor(OperatorDesc desc) {
    List<ExprNodeDesc> all = new ArrayList<>(evaluatedBy(desc).orElse(emptyList()));
    if (desc instanceof ReduceSinkDesc) {
      all.addAll(HiveCompat.partitionColumns((ReduceSinkDesc) desc));
    } else if (HiveCompat.isTopNKey(desc)) {
      all.addAll(HiveCompat.topNKeys(desc));
    }
    return all;
  }

  /** Such a sink deals its rows out by a seeded random sequence, and so by their order. */
  public static boolean dealsAtRandom(OperatorDesc desc) {
    return desc instanceof ReduceSinkDesc
        && HiveCompat.partitionColumns((ReduceSinkDesc) desc).isEmpty()
        && ((ReduceSinkDesc) desc).getNumReducers() != 1;
  }

  /**
   * The functions of an operator that are not Hive's own, or that know their task or have state.
   */
  public static Stream<String> taskDependentCalls(OperatorDesc desc) {
    if (desc instanceof UDTFDesc && !Step.Explode.follows(desc)) {
      return Stream.of(((UDTFDesc) desc).getGenericUDTF().getClass().getSimpleName());
    }
    List<AggregationDesc> aggregates =
        desc instanceof GroupByDesc ? HiveCompat.aggregations((GroupByDesc) desc) : emptyList();
    return Stream.concat(
        decidingFor(desc).stream().flatMap(Expressions::impureCalls),
        aggregates.stream()
            .filter(each -> !isBuiltIn(each))
            .map(AggregationDesc::getGenericUDAFName));
  }

  static boolean isBuiltIn(AggregationDesc aggregation) {
    try {
      FunctionInfo function = FunctionRegistry.getFunctionInfo(aggregation.getGenericUDAFName());
      return function != null && function.isBuiltIn();
    } catch (SemanticException unknown) {
      return false;
    }
  }

  /** A join's conditions other than the equality of its keys. */
  public static List<ExprNodeDesc> filtersOf(JoinDesc join) {
    List<ExprNodeDesc> filters = new ArrayList<>();
    addIfAny(filters, join.getResidualFilterExprs());
    if (join.getFilters() != null) {
      join.getFilters().values().forEach(ofInput -> addIfAny(filters, ofInput));
    }
    return filters;
  }

  private static void addIfAny(List<ExprNodeDesc> all, @Nullable List<ExprNodeDesc> some) {
    if (some != null) {
      all.addAll(some);
    }
  }

  /** Of a column that {@code source} emits, unless Hive made them up for want of an analysis. */
  public static Optional<ColStatistics> statistics(Operator<?> source, ExprNodeDesc column) {
    return Optional.ofNullable(source.getStatistics())
        .filter(all -> column instanceof ExprNodeColumnDesc)
        .map(all -> all.getColumnStatisticsFromColName(((ExprNodeColumnDesc) column).getColumn()))
        .filter(ofColumn -> !ofColumn.isEstimated());
  }

  /** Whether an operator builds or applies one. */
  public static boolean usesARuntimeFilter(OperatorDesc desc) {
    boolean builds =
        desc instanceof GroupByDesc
            && HiveCompat.aggregations((GroupByDesc) desc).stream()
                .anyMatch(each -> each.getGenericUDAFName().equals("bloom_filter"));
    return builds
        || evaluatedBy(desc).orElse(emptyList()).stream().anyMatch(Expressions::isRuntimeFilter);
  }
}
