package io.unskew.runtime.join;

import io.unskew.hive.TaskInternals;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.Deserializer;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorFactory;
import org.apache.hadoop.io.BytesWritable;

/**
 * A serialized row as a reducer's operators see it, with the columns {@code KEY.x} and {@code
 * VALUE.x}.
 */
final class ShuffledRow {
  private final Deserializer keys;
  private final Deserializer values;
  private final ObjectInspector inspector;
  private final Object[] row = new Object[2];
  private boolean needsTheKey;

  ShuffledRow(TableDesc key, TableDesc value, Configuration task) throws HiveException {
    keys = TaskInternals.serDeOf(key, task);
    values = TaskInternals.serDeOf(value, task);
    try {
      inspector =
          ObjectInspectorFactory.getStandardStructObjectInspector(
              Arrays.asList("KEY", "VALUE"),
              Arrays.asList(keys.getObjectInspector(), values.getObjectInspector()));
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }

  ObjectInspector inspector() {
    return inspector;
  }

  /**
   * A value's columns are decoded as they are used, but a key only whole, so it is skipped if it
   * can be.
   */
  void prepareFor(ExprNodeDesc expression) {
    List<String> columns = expression.getCols();
    needsTheKey |= columns != null && columns.stream().anyMatch(column -> column.startsWith("KEY"));
  }

  /** Valid until the next call, and while {@code value} stays as it is. */
  Object read(BytesWritable key, BytesWritable value) throws HiveException {
    try {
      if (needsTheKey) {
        row[0] = keys.deserialize(key);
      }
      row[1] = values.deserialize(value);
      return row;
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }
}
