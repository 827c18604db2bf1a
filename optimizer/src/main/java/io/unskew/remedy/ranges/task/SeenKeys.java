package io.unskew.remedy.ranges.task;

import io.unskew.exec.rows.KeyTable;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.io.HiveKey;

/** The keys that a task has seen lately, in bounded memory. */
final class SeenKeys {
  private static final int OVERHEAD_BYTES = 96;

  private final long maxBytes;
  private KeyTable<Boolean> keys = new KeyTable<>();
  private long bytes;

  SeenKeys(long maxBytes) {
    this.maxBytes = maxBytes;
  }

  /** True for a new key, and for one that it has had to forget. */
  boolean add(HiveKey key) {
    if (keys.get(key.getBytes(), key.getDistKeyLength()) != null) {
      return false;
    }
    bytes += OVERHEAD_BYTES + key.getDistKeyLength();
    if (bytes > maxBytes) {
      keys = new KeyTable<>();
      bytes = 0;
    }
    keys.put(Arrays.copyOf(key.getBytes(), key.getDistKeyLength()), true);
    return true;
  }
}
