package io.unskew.remedy.topn.task;

import io.unskew.exec.rows.HeldRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** The rows of one window partition that can still be among its first. */
final class FirstRows {
  /** Rows are sorted and thinned out in batches, so that their order of arrival does not matter. */
  private static final int LEAST_BATCH = 64;

  final byte[] partition;

  private final WindowLimit limit;
  private final List<HeldRow> rows = new ArrayList<>();
  private int size;
  private int sizeOfNextThinning;
  private @Nullable HeldRow last;
  private long heapBytes;

  FirstRows(byte[] partition, WindowLimit limit) {
    this.partition = partition;
    this.limit = limit;
    this.sizeOfNextThinning = 2 * limit.rows + LEAST_BATCH;
  }

  void offer(HiveKey key, BytesWritable value) {
    if (last != null && key.compareTo(last.key) >= (limit.keepsTies ? 1 : 0)) {
      return;
    }
    if (size == rows.size()) {
      rows.add(new HeldRow());
      heapBytes += rows.get(size).heapBytes();
    }
    HeldRow row = rows.get(size++);
    heapBytes -= row.heapBytes();
    heapBytes += row.set(key, value).heapBytes();
    if (size == sizeOfNextThinning) {
      thinOut();
    }
  }

  private void thinOut() {
    rows.subList(0, size).sort(HeldRow.BY_KEY);
    int counted = 0;
    for (int kept = 0; kept < size; kept++) {
      boolean ties = kept > 0 && rows.get(kept).key.equals(rows.get(kept - 1).key);
      if (counted >= limit.rows && !(ties && limit.keepsTies)) {
        size = kept;
        last = rows.get(kept - 1);
      } else if (!(ties && limit.countsTiesOnce)) {
        counted++;
      }
    }
    sizeOfNextThinning = 2 * Math.max(size, limit.rows) + LEAST_BATCH;
  }

  long heapBytes() {
    return heapBytes + partition.length;
  }

  /** Returns how many rows it sent. */
  int sendTo(OutputCollector<HiveKey, BytesWritable> shuffle, int hash) throws IOException {
    thinOut();
    for (HeldRow row : rows.subList(0, size)) {
      row.key.setHashCode(hash);
      shuffle.collect(row.key, row.value);
    }
    return size;
  }
}
