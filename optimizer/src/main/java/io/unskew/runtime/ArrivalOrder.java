package io.unskew.runtime;

import org.apache.hadoop.hive.ql.io.HiveKey;

/**
 * Keeps rows next to their neighbours through Tez's sort, which is not stable. It appends the task
 * and a running number to the key. A merge join reads no further than the key's columns, so for it
 * the rows are still one group.
 */
public final class ArrivalOrder {

  private final HiveKey numbered = new HiveKey();
  private long next;

  public ArrivalOrder(int taskIndex) {
    next = (long) taskIndex << Integer.SIZE;
  }

  /** Valid until the next call. */
  public HiveKey number(HiveKey key) {
    int length = key.getLength();
    numbered.setSize(length + Long.BYTES);
    numbered.setDistKeyLength(key.getDistKeyLength());
    byte[] bytes = numbered.getBytes();
    System.arraycopy(key.getBytes(), 0, bytes, 0, length);
    long number = next++;
    for (int i = 0; i < Long.BYTES; i++) {
      bytes[length + i] = (byte) (number >>> (Long.SIZE - Byte.SIZE * (i + 1)));
    }
    return numbered;
  }
}
