package io.unskew.balance;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/**
 * What one task sent into a shuffle: its bytes, its rows for each partition, and its most frequent
 * keys. It stays packed as it was sent, in 2 to 6 bytes for each partition, since an application
 * master holds one for each task.
 */
public final class SourceTaskStats {
  /** Tells these from Tez's own events: no protobuf message starts with a zero byte. */
  private static final int MAGIC = 0x00756e02;

  private static final int KEY_BYTES = 16;
  private static final int HEADER_BYTES = 17;
  private static final int MOST_BYTES_OF_A_NUMBER = 10;

  private final ByteBuffer packed;

  /** A key of which a task sent at least so many rows. */
  public static final class Key {
    final int hash;
    final int partition;
    final long rows;

    public Key(int hash, int partition, long rows) {
      this.hash = hash;
      this.partition = partition;
      this.rows = rows;
    }
  }

  interface RowsOfAPartition {
    void accept(int partition, long rows);
  }

  private SourceTaskStats(ByteBuffer packed) {
    this.packed = packed;
  }

  public static SourceTaskStats of(long bytes, long[] rowsByPartition, List<Key> keys) {
    return of(bytes, rowsByPartition, keys, false);
  }

  /**
   * {@code unsaved} says that the task had to save its rows for a rerun, and they were too many.
   */
  @SuppressWarnings("ByteBufferBackingArray") // It is a whole array.
  public static SourceTaskStats of(
      long bytes, long[] rowsByPartition, List<Key> keys, boolean unsaved) {
    ByteBuffer out =
        ByteBuffer.allocate(
            HEADER_BYTES
                + KEY_BYTES * keys.size()
                + 2 * MOST_BYTES_OF_A_NUMBER * rowsByPartition.length);
    out.putInt(MAGIC).putInt(keys.size()).putLong(bytes).put((byte) (unsaved ? 1 : 0));
    keys.forEach(key -> out.putInt(key.hash).putInt(key.partition).putLong(key.rows));
    int previous = 0;
    for (int partition = 0; partition < rowsByPartition.length; partition++) {
      if (rowsByPartition[partition] > 0) {
        put(out, partition - previous);
        put(out, rowsByPartition[partition]);
        previous = partition;
      }
    }
    return new SourceTaskStats(ByteBuffer.wrap(Arrays.copyOf(out.array(), out.position())));
  }

  /** Empty for any other event's payload. */
  public static Optional<SourceTaskStats> in(ByteBuffer payload) {
    return Optional.of(payload.slice())
        .filter(bytes -> bytes.remaining() >= HEADER_BYTES && bytes.getInt(0) == MAGIC)
        .map(SourceTaskStats::new);
  }

  public ByteBuffer payload() {
    return packed.duplicate();
  }

  long bytes() {
    return packed.getLong(2 * Integer.BYTES);
  }

  boolean isUnsaved() {
    return packed.get(HEADER_BYTES - 1) != 0;
  }

  private int keyCount() {
    return packed.getInt(Integer.BYTES);
  }

  List<Key> keys() {
    List<Key> keys = new ArrayList<>();
    for (int at = HEADER_BYTES; keys.size() < keyCount(); at += KEY_BYTES) {
      keys.add(
          new Key(
              packed.getInt(at),
              packed.getInt(at + Integer.BYTES),
              packed.getLong(at + 2 * Integer.BYTES)));
    }
    return keys;
  }

  void forEachPartition(RowsOfAPartition taker) {
    ByteBuffer in = packed.duplicate();
    in.position(HEADER_BYTES + KEY_BYTES * keyCount());
    int partition = 0;
    while (in.hasRemaining()) {
      partition += (int) get(in);
      taker.accept(partition, get(in));
    }
  }

  /** Seven bits to a byte, of which all but the last are negative. */
  private static void put(ByteBuffer out, long number) {
    long rest = number;
    for (; rest > Byte.MAX_VALUE; rest >>>= 7) {
      out.put((byte) (rest | Byte.MIN_VALUE));
    }
    out.put((byte) rest);
  }

  private static long get(ByteBuffer in) {
    long number = 0;
    byte next = -1;
    for (int shift = 0; next < 0; shift += 7) {
      next = in.get();
      number |= (long) (next & Byte.MAX_VALUE) << shift;
    }
    return number;
  }
}
