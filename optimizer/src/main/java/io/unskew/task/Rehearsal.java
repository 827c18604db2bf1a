package io.unskew.task;

import static java.util.Objects.requireNonNull;

import io.unskew.hive.Wiring;
import java.io.IOException;
import java.util.ArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * Runs copies of the task-side operators in the server. A linkage error inside a container would
 * fail the query; here it only leaves the plan as it was.
 */
public final class Rehearsal {
  private Rehearsal() {}

  /** Sends a row with each hot hash through a copy of a tap that is not yet in the plan. */
  public static void of(SinkTap<?> tap, KeyFormat format, int[] hotHashes)
      throws HiveException, IOException {
    SinkTap<?> copy = (SinkTap<?>) Wiring.copy(tap);
    start(copy);
    OutputCollector<HiveKey, BytesWritable> collector = copy.wrap((key, value) -> {});
    for (int hash : hotHashes) {
      collector.collect(keyOf(format.allNull(), hash), new BytesWritable());
    }
    copy.close(false);
  }

  /** Joins a row of NULLs in a copy of the join that lacks the operators below it. */
  public static void of(BatchJoin<?> join) throws HiveException, IOException {
    BatchJoin<?> copy = (BatchJoin<?>) Wiring.copy(join);
    copy.setChildOperators(new ArrayList<>());
    start(copy);
    BatchJoinDesc desc = copy.getConf();
    HiveKey key = keyOf(desc.key.allNull(), 0);
    DimensionRows rows = new DimensionRows();
    rows.add(key, new BytesWritable(nullValue(desc.dimensionValueTypes)));
    JoinedBatch batch = new JoinedBatch(desc);
    batch.add(requireNonNull(rows.find(key)), new BytesWritable(nullValue(desc.bigValueTypes)));
    batch.finish();
    copy.close(true);
  }

  private static HiveKey keyOf(byte[] bytes, int hash) {
    HiveKey key = new HiveKey(bytes, hash);
    key.setDistKeyLength(bytes.length);
    return key;
  }

  /** In LazyBinary, one bit a column, and 0 for NULL. */
  private static byte[] nullValue(TypeInfo[] types) {
    return new byte[(types.length + 7) / 8];
  }

  private static void start(Operator<?> operator) throws HiveException {
    // Under EXPLAIN ANALYZE it would publish its count as it closes.
    operator.getConf().setRuntimeStatsTmpDir(null);
    operator.initialize(
        new Configuration(false),
        new ObjectInspector[] {PrimitiveObjectInspectorFactory.writableVoidObjectInspector});
  }
}
