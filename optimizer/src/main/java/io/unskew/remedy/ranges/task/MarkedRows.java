package io.unskew.remedy.ranges.task;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * The records of a window that is cut into ranges. A record's value begins with a mark, which says
 * whose row it is, and the length of the row's key. What orders {@link Ties} follows the row's key
 * in the record's key: the row's value, or a stamp. A record with no key holds totals, and so comes
 * before all rows.
 */
final class MarkedRows {
  static final int COLD = -1;
  private static final int MOST_HEADER_BYTES = 10;

  private static final int STAMP_BYTES = 2 * Integer.BYTES + Long.BYTES;

  private final Ties ties;
  private final ByteBuffer stamp = ByteBuffer.allocate(STAMP_BYTES);
  private final HiveKey stampedKey = new HiveKey();
  private long rows;
  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final HiveKey recordKey = new HiveKey();
  private final BytesWritable recordValue = new BytesWritable();
  private final BytesWritable noKey = new BytesWritable();

  MarkedRows(Ties ties, int source, int task, OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.ties = ties;
    this.shuffle = shuffle;
    stamp.putInt(source).putInt(task);
  }

  /** The key that {@link #send} takes. It is valid until the next call. */
  HiveKey stamped(HiveKey key) {
    if (ties != Ties.BY_ARRIVAL) {
      return key;
    }
    stamp.putLong(STAMP_BYTES - Long.BYTES, rows++);
    stampedKey.set(key);
    stampedKey.setSize(key.getLength() + STAMP_BYTES);
    System.arraycopy(stamp.array(), 0, stampedKey.getBytes(), key.getLength(), STAMP_BYTES);
    stampedKey.setHashCode(key.hashCode());
    stampedKey.setDistKeyLength(key.getDistKeyLength());
    return stampedKey;
  }

  /** A neighbour is a copy of a row from another range, which the window only looks at. */
  static int mark(int partition, boolean neighbour) {
    return 2 * partition + (neighbour ? 1 : 0);
  }

  static int partitionOf(int mark) {
    return mark / 2;
  }

  static boolean isNeighbour(int mark) {
    return mark != COLD && mark % 2 == 1;
  }

  void send(int hash, int mark, BytesWritable key, BytesWritable value) throws IOException {
    send(hash, mark, key, value, ties);
  }

  void sendTotals(int reducer, int partition, BytesWritable totals) throws IOException {
    send(reducer, mark(partition, false), noKey, totals, Ties.ANY_WAY);
  }

  private void send(int hash, int mark, BytesWritable key, BytesWritable value, Ties order)
      throws IOException {
    recordKey.set(key);
    int keyLength = key.getLength() - (order == Ties.BY_ARRIVAL ? STAMP_BYTES : 0);
    boolean valueInKey = order == Ties.BY_VALUE;
    recordValue.setSize(MOST_HEADER_BYTES);
    int header = LazyBinaryUtils.writeVLongToByteArray(recordValue.getBytes(), 0, mark);
    recordValue.setSize(
        header
            + LazyBinaryUtils.writeVLongToByteArray(
                recordValue.getBytes(), header, 2L * keyLength + (valueInKey ? 1 : 0)));
    BytesWritable carrier = valueInKey ? recordKey : recordValue;
    int start = carrier.getLength();
    carrier.setSize(start + value.getLength());
    System.arraycopy(value.getBytes(), 0, carrier.getBytes(), start, value.getLength());
    recordKey.setHashCode(hash);
    shuffle.collect(recordKey, recordValue);
  }

  /** Takes a record apart into {@code row}, and returns its mark. */
  static int read(
      BytesWritable recordKey,
      BytesWritable recordValue,
      BytesWritable key,
      BytesWritable value,
      LazyBinaryUtils.VInt number) {
    LazyBinaryUtils.readVInt(recordValue.getBytes(), 0, number);
    int mark = number.value;
    int header = number.length;
    LazyBinaryUtils.readVInt(recordValue.getBytes(), header, number);
    header += number.length;
    int keyLength = number.value / 2;
    key.set(recordKey.getBytes(), 0, keyLength);
    if (number.value % 2 == 1) {
      value.set(recordKey.getBytes(), keyLength, recordKey.getLength() - keyLength);
    } else {
      value.set(recordValue.getBytes(), header, recordValue.getLength() - header);
    }
    return mark;
  }
}
