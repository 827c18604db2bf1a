package io.unskew.task;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;
import org.jspecify.annotations.Nullable;

/** A map from serialized keys, in which a lookup allocates nothing. */
final class KeyTable<V> {
  private final Map<BytesWritable, V> entries = new HashMap<>();
  private final BytesWritable probe = new BytesWritable();
  private @Nullable V lastFound;

  @Nullable V get(byte[] key, int length) {
    if (lastFound == null || !same(probe.getBytes(), probe.getLength(), key, length)) {
      probe.set(key, 0, length);
      lastFound = entries.get(probe);
    }
    return lastFound;
  }

  /** Keeps {@code key}, which must not change afterwards. */
  void put(byte[] key, V value) {
    entries.put(new BytesWritable(key), value);
    lastFound = null;
  }

  static boolean same(byte[] one, int oneLength, byte[] other, int otherLength) {
    return oneLength == otherLength
        && WritableComparator.compareBytes(one, 0, oneLength, other, 0, otherLength) == 0;
  }
}
