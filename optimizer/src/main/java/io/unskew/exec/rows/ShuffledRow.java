package io.unskew.exec.rows;

import io.unskew.hive.TaskInternals;
import java.util.Arrays;
import java.util.Collections;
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
public final class ShuffledRow {
  private final Deserializer keys;
  private final Deserializer values;
  private final ObjectInspector inspector;
  private final Object[] row = new Object[2];
  private boolean needsTheKey;
  private boolean needsTheValue;

  public ShuffledRow(TableDesc key, TableDesc value, Configuration task) throws HiveException {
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

  public ObjectInspector inspector() {
    return inspector;
  }

  /** Only the key or value that some expression reads is decoded. */
  public void prepareFor(ExprNodeDesc expression) {
    List<String> columns = expression.getCols();
    for (String column : columns == null ? Collections.<String>emptyList() : columns) {
      needsTheKey |= column.startsWith("KEY");
      needsTheValue |= column.startsWith("VALUE");
    }
  }

  /** Valid until the next call, and while {@code value} stays as it is. */
  public Object read(BytesWritable key, BytesWritable value) throws HiveException {
    try {
      row[0] = needsTheKey ? keys.deserialize(key) : null;
      row[1] = needsTheValue ? values.deserialize(value) : null;
      return row;
    } catch (SerDeException e) {
      throw new HiveException(e);
    }
  }
}
