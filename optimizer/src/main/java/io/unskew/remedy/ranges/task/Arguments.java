package io.unskew.remedy.ranges.task;

import io.unskew.exec.rows.ShuffledRow;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluator;
import org.apache.hadoop.hive.ql.exec.ExprNodeEvaluatorFactory;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/** Computes the arguments of a window's functions from a serialized row. */
final class Arguments {
  private final ShuffledRow shuffled;
  private @Nullable Object row;
  private final List<List<ExprNodeEvaluator<?>>> evaluators = new ArrayList<>();
  private final ObjectInspector[][] inspectors;
  private final Object[][] computed;

  Arguments(List<List<ExprNodeDesc>> ofFunctions, RangeRouter window, Configuration conf)
      throws HiveException {
    shuffled = new ShuffledRow(window.key, window.value, conf);
    inspectors = new ObjectInspector[ofFunctions.size()][];
    computed = new Object[ofFunctions.size()][];

    for (int function = 0; function < computed.length; function++) {
      List<ExprNodeDesc> arguments = ofFunctions.get(function);
      evaluators.add(new ArrayList<>());
      inspectors[function] = new ObjectInspector[arguments.size()];
      computed[function] = new Object[arguments.size()];
      for (int i = 0; i < arguments.size(); i++) {
        ExprNodeEvaluator<?> evaluator = ExprNodeEvaluatorFactory.get(arguments.get(i));
        inspectors[function][i] = evaluator.initialize(shuffled.inspector());
        shuffled.prepareFor(arguments.get(i));
        evaluators.get(function).add(evaluator);
      }
    }
  }

  ObjectInspector[] inspectorsOf(int function) {
    return inspectors[function];
  }

  void read(BytesWritable key, BytesWritable value) throws HiveException {
    row = shuffled.read(key, value);
  }

  /** For the row that was read last. */
  Object[] of(int function) throws HiveException {
    for (int i = 0; i < computed[function].length; i++) {
      computed[function][i] = evaluators.get(function).get(i).evaluate(row);
    }
    return computed[function];
  }
}
