package io.unskew.exec.rows;

import java.util.Arrays;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Serialized rows in memory, in pages. Neighbours with one key form a run, which is sorted as a
 * whole. A run is its key and then its values, each after its length.
 */
final class RowPile {
  private static final int PAGE_BYTES = 1 << 17;

  /** In the first byte of a value's length. */
  private static final byte RUN_GOES_ON = Byte.MIN_VALUE;

  private final PageArena pages = new PageArena(PAGE_BYTES);

  /** Each run's page and its place there. */
  private long[] runs = new long[1024];

  private int runCount;
  private int lastValue;
  private int size;
  private long heapBytes;

  void add(BytesWritable key, BytesWritable value) {
    int bytes = Integer.BYTES + value.getLength();
    byte[] page;
    if (continuesTheRun(key, bytes)) {
      page = pages.array(runs[runCount - 1]);
      page[lastValue] |= RUN_GOES_ON;
      lastValue = pages.extend(bytes);
    } else {
      bytes += Integer.BYTES + key.getLength();
      long run = newRun(bytes);
      page = pages.array(run);
      lastValue = put(key, page, (int) run);
    }
    put(value, page, lastValue);
    heapBytes += bytes;
    size++;
  }

  private boolean continuesTheRun(BytesWritable key, int bytes) {
    if (runCount == 0 || !pages.canExtend(runs[runCount - 1], bytes)) {
      return false;
    }
    long run = runs[runCount - 1];
    byte[] page = pages.array(run);
    int start = (int) run;
    return WritableComparator.compareBytes(
            page, start + Integer.BYTES, lengthAt(page, start), key.getBytes(), 0, key.getLength())
        == 0;
  }

  private long newRun(int bytes) {
    if (runCount == runs.length) {
      runs = Arrays.copyOf(runs, 2 * runCount);
    }
    heapBytes += 2 * Long.BYTES + RadixSort.BYTES_OF_A_ROW;
    runs[runCount] = pages.allocate(bytes);
    return runs[runCount++];
  }

  /** Returns where it ends. */
  private static int put(BytesWritable part, byte[] page, int start) {
    for (int i = 0; i < Integer.BYTES; i++) {
      page[start + i] = (byte) (part.getLength() >>> (Integer.SIZE - Byte.SIZE * (i + 1)));
    }
    System.arraycopy(part.getBytes(), 0, page, start + Integer.BYTES, part.getLength());
    return start + Integer.BYTES + part.getLength();
  }

  /** Returns where it ends. */
  private static int get(BytesWritable part, byte[] page, int start) {
    part.set(page, start + Integer.BYTES, lengthAt(page, start));
    return start + Integer.BYTES + part.getLength();
  }

  private static int lengthAt(byte[] page, int start) {
    return WritableComparator.readInt(page, start) & Integer.MAX_VALUE;
  }

  int size() {
    return size;
  }

  /** With the room that sorting them takes. */
  long heapBytes() {
    return heapBytes;
  }

  RowSource sorted() {
    RadixSort.sort(
        runs,
        runCount,
        (run, depth) -> {
          byte[] page = pages.array(run);
          int start = (int) run;
          return RadixSort.word(page, start + Integer.BYTES + depth, lengthAt(page, start) - depth);
        });
    return new RowSource() {
      private int runsGiven;

      /** 0 at the start of a run. */
      private int nextValue;

      @Override
      public boolean next(BytesWritable key, BytesWritable value) {
        if (runsGiven == runCount) {
          return false;
        }
        byte[] page = pages.array(runs[runsGiven]);
        int endOfKey = get(key, page, (int) runs[runsGiven]);
        int start = Math.max(endOfKey, nextValue);
        nextValue = get(value, page, start);
        if ((page[start] & RUN_GOES_ON) == 0) {
          runsGiven++;
          nextValue = 0;
        }
        return true;
      }
    };
  }
}
