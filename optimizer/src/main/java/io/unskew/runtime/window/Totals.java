package io.unskew.runtime.window;

import static java.util.stream.Collectors.joining;

import io.unskew.hive.TaskInternals;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDAFEvaluator.AggregationBuffer;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils.ObjectInspectorCopyOption;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;

/** Adds serialized rows to the partial aggregates of a window's {@link Carried} functions. */
final class Totals {
  private final Carried[] functions;
  private final AbstractSerDe keys;
  private final AbstractSerDe values;
  private final boolean readsKeys;
  private final boolean readsValues;
  private final Object[] row = new Object[2];
  private final List<List<ExprNodeEvaluator<?>>> arguments = new ArrayList<>();
  private final Object[][] argumentValues;
  private final List<ObjectInspector> partials = new ArrayList<>();

  Totals(RangeRouter.Desc window, Configuration conf) throws HiveException {
    functions = window.carried;
    keys = TaskInternals.serDeOf(window.key, conf);
    values = TaskInternals.serDeOf(window.value, conf);
    String columns =
        Arrays.stream(functions)
            .flatMap(function -> function.arguments.stream())
            .map(ExprNodeDesc::getExprString)
            .collect(joining(" "));
    readsKeys = columns.contains("KEY.");
    readsValues = columns.contains("VALUE.");
    argumentValues = new Object[functions.length][];
    StructObjectInspector inspector =
        ObjectInspectorFactory.getStandardStructObjectInspector(
            Arrays.asList("KEY", "VALUE"), Arrays.asList(inspectorOf(keys), inspectorOf(values)));
    for (Carried function : functions) {
      List<ExprNodeEvaluator<?>> evaluators = new ArrayList<>();
      ObjectInspector[] inputs = new ObjectInspector[function.arguments.size()];
      for (int i = 0; i < inputs.length; i++) {
        evaluators.add(ExprNodeEvaluatorFactory.get(function.arguments.get(i)));
        inputs[i] = evaluators.get(i).initialize(inspector);
      }
      argumentValues[arguments.size()] = new Object[inputs.length];
      arguments.add(evaluators);
      partials.add(function.evaluator.init(GenericUDAFEvaluator.Mode.PARTIAL1, inputs));
    }
  }

  private static ObjectInspector inspectorOf(AbstractSerDe serDe) throws HiveException {
    try {
      return serDe.getObjectInspector();
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }

  /** One partial aggregate for each function. */
  @SuppressWarnings("deprecation") // Hive's evaluators take no other type of buffer.
  final class Sum {
    private final AggregationBuffer[] buffers = new AggregationBuffer[functions.length];

    Sum() throws HiveException {
      for (int i = 0; i < buffers.length; i++) {
        buffers[i] = functions[i].evaluator.getNewAggregationBuffer();
      }
    }

    void add(BytesWritable key, BytesWritable value) throws HiveException {
      try {
        row[0] = readsKeys ? keys.deserialize(key) : null;
        row[1] = readsValues ? values.deserialize(value) : null;
      } catch (SerDeException e) {
        throw new HiveException(e);
      }
      for (int i = 0; i < buffers.length; i++) {
        for (int argument = 0; argument < argumentValues[i].length; argument++) {
          argumentValues[i][argument] = arguments.get(i).get(argument).evaluate(row);
        }
        functions[i].evaluator.iterate(buffers[i], argumentValues[i]);
      }
    }

    /** As standard writable objects. */
    Object[] partials() throws HiveException {
      Object[] results = new Object[buffers.length];
      for (int i = 0; i < results.length; i++) {
        results[i] =
            ObjectInspectorUtils.copyToStandardObject(
                functions[i].evaluator.terminatePartial(buffers[i]),
                partials.get(i),
                ObjectInspectorCopyOption.WRITABLE);
      }
      return results;
    }
  }
}
