package io.unskew.it.sweep;

import static org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory.javaStringObjectInspector;

import io.unskew.rewrite.vector.Vectorizable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryState;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.exec.errors.DataConstraintViolationError;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.optimizer.ConstantPropagateProcFactory;
import org.apache.hadoop.hive.ql.parse.ParseDriver;
import org.apache.hadoop.hive.ql.parse.ParseException;
import org.apache.hadoop.hive.ql.parse.RowResolver;
import org.apache.hadoop.hive.ql.parse.SemanticAnalyzer;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.Mode;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFResolver2;
import org.apache.hadoop.hive.ql.udf.generic.SimpleGenericUDAFParameterInfo;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;

/**
 * Tries a call with Hive's own type checker and evaluators, without a query. One call that Hive
 * refuses, or that throws on an edge value, would fail a query of hundreds.
 */
final class Examiner {
  private final SemanticAnalyzer analyzer;
  private final RowResolver columns = new RowResolver();
  private final List<List<Object>> rows = new ArrayList<>();
  private final ObjectInspector rowInspector;

  Examiner(HiveConf conf) throws HiveException {
    analyzer = new SemanticAnalyzer(new QueryState.Builder().withHiveConf(conf).build());
    List<String> names = new ArrayList<>();
    List<ObjectInspector> inspectors = new ArrayList<>();
    for (EdgeType type : EdgeType.values()) {
      for (String name : List.of(type.fact(), type.dimension())) {
        columns.put("t", name, new ColumnInfo(name, typeOf(type), "t", false));
        names.add(name);
        inspectors.add(inspectorOf(type));
      }
    }
    rowInspector = ObjectInspectorFactory.getStandardStructObjectInspector(names, inspectors);
    for (int pair = 0; pair < EdgeType.VALUES * EdgeType.VALUES; pair++) {
      List<Object> row = new ArrayList<>();
      for (EdgeType type : EdgeType.values()) {
        row.add(writable(type, pair % EdgeType.VALUES));
        row.add(writable(type, pair / EdgeType.VALUES));
      }
      rows.add(row);
    }
  }

  /** A call that Hive's type checker accepts. */
  Optional<Expression> typed(String sql) {
    try {
      ExprNodeDesc value =
          folded(analyzer.genExprNodeDesc(new ParseDriver().parseExpression(sql), columns));
      value.getExprString(); // Some functions count their arguments only here.
      return Optional.of(
          new Expression(sql, value.getTypeInfo(), List.of(value), Vectorizable.asValue(value)));
    } catch (HiveException | ParseException | RuntimeException | AssertionError refused) {
      return Optional.empty();
    }
  }

  /** For how many pairs of edge values it is not NULL; -1 if it throws for any. */
  int results(Expression expression) {
    try {
      ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(expression.tree());
      evaluator.initialize(rowInspector);
      int results = 0;
      for (List<Object> row : rows) {
        results += evaluator.evaluate(row) == null ? 0 : 1;
      }
      return results;
    } catch (HiveException
        | RuntimeException
        | AssertionError
        | DataConstraintViolationError thrown) {
      return -1;
    }
  }

  /** An aggregate that Hive accepts, and can compute for each pair of edge values. */
  Optional<Expression> aggregate(String name, List<String> arguments) {
    List<ExprNodeDesc> inputs =
        arguments.stream().flatMap(sql -> typed(sql).stream()).map(Expression::tree).toList();
    if (inputs.size() < arguments.size()) {
      return Optional.empty();
    }
    try {
      List<ExprNodeEvaluator<?>> evaluators = new ArrayList<>();
      List<ObjectInspector> inspectors = new ArrayList<>();
      for (ExprNodeDesc input : inputs) {
        ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(input);
        inspectors.add(evaluator.initialize(rowInspector));
        evaluators.add(evaluator);
      }
      ObjectInspector[] parameters = inspectors.toArray(ObjectInspector[]::new);
      GenericUDAFEvaluator first = evaluatorOf(name, parameters);
      GenericUDAFEvaluator last = evaluatorOf(name, parameters);
      ObjectInspector result =
          last.init(Mode.FINAL, new ObjectInspector[] {first.init(Mode.PARTIAL1, parameters)});
      for (List<Object> row : rows) {
        List<Object> values = new ArrayList<>();
        for (ExprNodeEvaluator<?> evaluator : evaluators) {
          values.add(evaluator.evaluate(row));
        }
        AggregationBuffer part = first.getNewAggregationBuffer();
        first.iterate(part, values.toArray());
        AggregationBuffer whole = last.getNewAggregationBuffer();
        last.merge(whole, first.terminatePartial(part));
        last.terminate(whole);
      }
      return Optional.of(
          new Expression(
              Calls.call(name, arguments),
              TypeInfoUtils.getTypeInfoFromObjectInspector(result),
              inputs,
              Vectorizable.asAggregate(name, inputs)));
    } catch (HiveException | RuntimeException | AssertionError refused) {
      return Optional.empty();
    }
  }

  private static GenericUDAFEvaluator evaluatorOf(String name, ObjectInspector[] parameters)
      throws HiveException {
    GenericUDAFResolver resolver = FunctionRegistry.getGenericUDAFResolver(name);
    SimpleGenericUDAFParameterInfo info =
        new SimpleGenericUDAFParameterInfo(parameters, false, false, false);
    return resolver instanceof GenericUDAFResolver2 newer
        ? newer.getEvaluator(info)
        : resolver.getEvaluator(info.getParameters());
  }

  /** The tail that Unskew sees has its constants folded. */
  private static ExprNodeDesc folded(ExprNodeDesc node) {
    if (!(node instanceof ExprNodeGenericFuncDesc call)) {
      return node;
    }
    call.setChildren(new ArrayList<>(call.getChildren().stream().map(Examiner::folded).toList()));
    return call.getChildren().stream().allMatch(ExprNodeConstantDesc.class::isInstance)
        ? Optional.ofNullable(ConstantPropagateProcFactory.foldExpr(call)).orElse(call)
        : call;
  }

  private static Object writable(EdgeType type, int index) {
    String text = type.value(index);
    return text.equals(EdgeType.NULL)
        ? null
        : ObjectInspectorConverters.getConverter(javaStringObjectInspector, inspectorOf(type))
            .convert(text);
  }

  private static ObjectInspector inspectorOf(EdgeType type) {
    return TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(typeOf(type));
  }

  private static TypeInfo typeOf(EdgeType type) {
    return TypeInfoUtils.getTypeInfoFromTypeString(type.sql);
  }
}
