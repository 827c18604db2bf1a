package io.unskew.exec.rows;

import java.util.Comparator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;

/** A serialized row that waits in a task. Its buffers are used again for another. */
public final class HeldRow {
  public static final Comparator<HeldRow> BY_KEY = Comparator.comparing(row -> row.key);

  public static final Comparator<HeldRow> BY_KEY_AND_VALUE = BY_KEY.thenComparing(row -> row.value);

  private static final int OVERHEAD_BYTES = 112;

  public final HiveKey key = new HiveKey();
  public final BytesWritable value = new BytesWritable();

  public HeldRow set(BytesWritable newKey, BytesWritable newValue) {
    key.set(newKey);
    key.setDistKeyLength(newKey.getLength());
    value.set(newValue);
    return this;
  }

  public long heapBytes() {
    return (long) OVERHEAD_BYTES + key.getCapacity() + value.getCapacity();
  }
}
