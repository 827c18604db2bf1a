package io.unskew.task;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.jspecify.annotations.Nullable;

/** Rows of the dimension by their key, serialized as its sink sent them. */
final class DimensionRows {
  /** A row's two arrays, its list cell, and a map entry in case it is its key's only row. */
  private static final int OVERHEAD_BYTES = 192;

  private static final int MOST_REMEMBERED_MISSES = 1 << 14;

  private final KeyTable<Group> groups = new KeyTable<>();
  private int misses;

  /** One key, and the values of its rows. */
  static final class Group {
    final byte[] key;
    final List<byte[]> values = new ArrayList<>(1);

    private Group(byte[] key) {
      this.key = key;
    }
  }

  static long heapBytes(BytesWritable key, BytesWritable value) {
    return (long) OVERHEAD_BYTES + key.getLength() + value.getLength();
  }

  /**
   * Empty if the rows exceed {@code maxBytes}. That depends on their total alone, not on their
   * order, so every attempt of a task decides alike.
   */
  static Optional<DimensionRows> read(KeyValueReader broadcast, long maxBytes) throws IOException {
    DimensionRows rows = new DimensionRows();
    long bytes = 0;
    while (broadcast.next()) {
      BytesWritable key = (BytesWritable) broadcast.getCurrentKey();
      BytesWritable value = (BytesWritable) broadcast.getCurrentValue();
      bytes += heapBytes(key, value);
      if (bytes > maxBytes) {
        return Optional.empty();
      }
      rows.add(key, value);
    }
    return Optional.of(rows);
  }

  void add(BytesWritable key, BytesWritable value) {
    Group group = find(key);
    if (group == null) {
      group = new Group(key.copyBytes());
      groups.put(group.key, group);
    }
    group.values.add(value.copyBytes());
  }

  @Nullable Group find(BytesWritable key) {
    return groups.get(key.getBytes(), key.getLength());
  }

  /** A hot key's group, which is empty if the dimension lacks the key. */
  Group groupOf(HiveKey key) {
    Group group = groups.get(key.getBytes(), key.getDistKeyLength());
    if (group == null) {
      group = new Group(Arrays.copyOf(key.getBytes(), key.getDistKeyLength()));
      if (misses < MOST_REMEMBERED_MISSES) {
        misses++;
        groups.put(group.key, group);
      }
    }
    return group;
  }
}
