package io.unskew.exec.rows;

import io.unskew.exec.TezTaskIo;
import java.nio.ByteBuffer;
import org.apache.hadoop.hive.ql.io.HiveKey;

/**
 * Keeps rows next to their neighbours through Tez's sort, which is not stable. It appends the task
 * and a running number to the key. A merge join reads no further than the key's columns, so for it
 * the rows are still one group.
 */
public final class ArrivalOrder {

  private final HiveKey numbered = new HiveKey();
  private final ByteBuffer stamp = ByteBuffer.allocate(Short.BYTES + Long.BYTES);
  private long next;

  /** A collector that keeps the order by itself, so that its rows need no numbers. */
  public interface Keeper {}

  /** The members of a union each have a task with this index, so the vertex counts too. */
  public ArrivalOrder(int taskIndex) {
    stamp.putShort((short) TezTaskIo.vertexIndex());
    next = (long) taskIndex << Integer.SIZE;
  }

  /** Valid until the next call. */
  @SuppressWarnings("ByteBufferBackingArray") // It was made with one.
  public HiveKey number(HiveKey key) {
    int length = key.getLength();
    stamp.putLong(Short.BYTES, next++);
    numbered.setSize(length + stamp.capacity());
    numbered.setDistKeyLength(key.getDistKeyLength());
    System.arraycopy(key.getBytes(), 0, numbered.getBytes(), 0, length);
    System.arraycopy(stamp.array(), 0, numbered.getBytes(), length, stamp.capacity());
    return numbered;
  }
}
