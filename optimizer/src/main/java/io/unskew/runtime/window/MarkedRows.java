package io.unskew.runtime.window;

import java.io.IOException;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * The records of a window that is cut into ranges. A record's value begins with a mark, which says
 * whose row it is, and the length of the row's key. If the window has an order, the row's value
 * follows its key in the record's key. Rows that tie then sort alike in every reducer and every
 * attempt. A record with no key holds totals, and so comes before all rows.
 */
final class MarkedRows {
  static final int COLD = -1;
  private static final int MOST_HEADER_BYTES = 10;

  private final boolean ordered;
  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final HiveKey recordKey = new HiveKey();
  private final BytesWritable recordValue = new BytesWritable();
  private final BytesWritable noKey = new BytesWritable();

  MarkedRows(boolean ordered, OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.ordered = ordered;
    this.shuffle = shuffle;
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
    send(hash, mark, key, value, ordered);
  }

  void sendTotals(int reducer, int partition, BytesWritable totals) throws IOException {
    send(reducer, mark(partition, false), noKey, totals, false);
  }

  private void send(int hash, int mark, BytesWritable key, BytesWritable value, boolean valueInKey)
      throws IOException {
    recordKey.set(key);
    recordValue.setSize(MOST_HEADER_BYTES);
    int header = LazyBinaryUtils.writeVLongToByteArray(recordValue.getBytes(), 0, mark);
    recordValue.setSize(
        header
            + LazyBinaryUtils.writeVLongToByteArray(
                recordValue.getBytes(), header, key.getLength()));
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
      HeldRow row,
      LazyBinaryUtils.VInt number) {
    LazyBinaryUtils.readVInt(recordValue.getBytes(), 0, number);
    int mark = number.value;
    int header = number.length;
    LazyBinaryUtils.readVInt(recordValue.getBytes(), header, number);
    header += number.length;
    row.key.set(recordKey.getBytes(), 0, number.value);
    if (recordKey.getLength() > number.value) {
      row.value.set(recordKey.getBytes(), number.value, recordKey.getLength() - number.value);
    } else {
      row.value.set(recordValue.getBytes(), header, recordValue.getLength() - header);
    }
    return mark;
  }
}
