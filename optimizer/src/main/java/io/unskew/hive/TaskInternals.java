package io.unskew.hive;

import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.ql.exec.tez.ReduceRecordSource;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.binarysortable.InputByteBuffer;
import org.apache.hadoop.hive.serde2.binarysortable.fast.BinarySortableDeserializeRead;

/** The private parts of Hive's task code that added operators reach into. */
public final class TaskInternals {
  private static final String READER = "reader";

  private TaskInternals() {}

  /** It knows how far the reader has come. */
  public static InputByteBuffer bufferOf(BinarySortableDeserializeRead reader) {
    return (InputByteBuffer) ByName.getField(reader, "inputByteBuffer");
  }

  public static void wrapReader(
      ReduceRecordSource source, UnaryOperator<KeyValuesAdapter> wrapper) {
    ByName.setField(
        source, READER, wrapper.apply((KeyValuesAdapter) ByName.getField(source, READER)));
  }

  /** Fails as {@link #wrapReader} would in a task. */
  public static void rehearseWrapping() {
    ByName.setField(new ReduceRecordSource(), READER, null);
  }

  /** Reads a sink's keys or values as its reducer does. */
  public static AbstractSerDe serDeOf(TableDesc serialized, Configuration conf) {
    return ByName.call(
        serialized,
        ByName.has(serialized, "getSerDe", conf) ? "getSerDe" : "getDeserializer",
        conf);
  }
}
