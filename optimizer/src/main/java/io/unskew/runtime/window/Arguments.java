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
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.BytesWritable;

/** Computes the arguments of a window's functions from a serialized row. */
final class Arguments {
  private final AbstractSerDe keys;
  private final AbstractSerDe values;
  private final boolean readsKeys;
  private final boolean readsValues;
  private final Object[] row = new Object[2];
  private final List<List<ExprNodeEvaluator<?>>> evaluators = new ArrayList<>();
  private final ObjectInspector[][] inspectors;
  private final Object[][] computed;

  Arguments(List<List<ExprNodeDesc>> ofFunctions, RangeRouter.Desc window, Configuration conf)
      throws HiveException {
    keys = TaskInternals.serDeOf(window.key, conf);
    values = TaskInternals.serDeOf(window.value, conf);
    String columns =
        ofFunctions.stream()
            .flatMap(List::stream)
            .map(ExprNodeDesc::getExprString)
            .collect(joining(" "));
    readsKeys = columns.contains("KEY.");
    readsValues = columns.contains("VALUE.");
    inspectors = new ObjectInspector[ofFunctions.size()][];
    computed = new Object[ofFunctions.size()][];
    StructObjectInspector inspector =
        ObjectInspectorFactory.getStandardStructObjectInspector(
            Arrays.asList("KEY", "VALUE"), Arrays.asList(inspectorOf(keys), inspectorOf(values)));
    for (int function = 0; function < computed.length; function++) {
      List<ExprNodeDesc> arguments = ofFunctions.get(function);
      evaluators.add(new ArrayList<>());
      inspectors[function] = new ObjectInspector[arguments.size()];
      computed[function] = new Object[arguments.size()];
      for (int i = 0; i < arguments.size(); i++) {
        ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(arguments.get(i));
        inspectors[function][i] = evaluator.initialize(inspector);
        evaluators.get(function).add(evaluator);
      }
    }
  }

  private static ObjectInspector inspectorOf(AbstractSerDe serDe) throws HiveException {
    try {
      return serDe.getObjectInspector();
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }

  ObjectInspector[] inspectorsOf(int function) {
    return inspectors[function];
  }

  void read(BytesWritable key, BytesWritable value) throws HiveException {
    try {
      row[0] = readsKeys ? keys.deserialize(key) : null;
      row[1] = readsValues ? values.deserialize(value) : null;
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }

  /** For the row that was read last. */
  Object[] of(int function) throws HiveException {
    for (int i = 0; i < computed[function].length; i++) {
      computed[function][i] = evaluators.get(function).get(i).evaluate(row);
    }
    return computed[function];
  }
}
