package io.unskew.it.faults;

import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorUtils;

/** A filter that keeps every row, and uses up so many of the DAG's counters at row 0. */
public final class CounterHog extends GenericUDF {
  private transient PrimitiveObjectInspector[] types;

  @Override
  public ObjectInspector initialize(ObjectInspector[] arguments) {
    types = Arrays.copyOf(arguments, arguments.length, PrimitiveObjectInspector[].class);
    return PrimitiveObjectInspectorFactory.javaBooleanObjectInspector;
  }

  @Override
  public Object evaluate(DeferredObject[] arguments) throws HiveException {
    int row = PrimitiveObjectInspectorUtils.getInt(arguments[0].get(), types[0]);
    int counters = PrimitiveObjectInspectorUtils.getInt(arguments[1].get(), types[1]);
    for (int i = 0; row == 0 && MapredContext.get() != null && i < counters; i++) {
      MapredContext.get().getReporter().incrCounter("Hog", "counter" + i, 1);
    }
    return true;
  }

  @Override
  public String getDisplayString(String[] arguments) {
    return "hog(" + String.join(", ", arguments) + ")";
  }
}
