package io.unskew.remedy.ranges.task;

import io.unskew.exec.rows.GroupedRows;
import io.unskew.exec.rows.RowSource;
import java.io.IOException;
import java.util.Collections;
import java.util.Iterator;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;

/** Reads the rows that {@link MarkedRows} hold, and notes each one's mark. */
final class RangeReader implements RowSource {
  private final KeyValuesAdapter records;
  private final Listener listener;
  private final LazyBinaryUtils.VInt number = new LazyBinaryUtils.VInt();
  private Iterator<Object> recordsOfAKey = Collections.emptyIterator();
  private int mark;

  /** Hears of each record before the reducer gets it. */
  interface Listener {
    void totals(int partition, BytesWritable totals);

    void row(int mark);
  }

  private RangeReader(KeyValuesAdapter records, Listener listener) {
    this.records = records;
    this.listener = listener;
  }

  static KeyValuesAdapter around(KeyValuesAdapter records, Listener listener) {
    RangeReader rows = new RangeReader(records, listener);
    return new GroupedRows(rows, () -> listener.row(rows.mark));
  }

  @Override
  public boolean next(BytesWritable key, BytesWritable value) throws IOException {
    while (true) {
      if (recordsOfAKey.hasNext()) {
        BytesWritable marked = (BytesWritable) recordsOfAKey.next();
        mark = MarkedRows.read((BytesWritable) records.getCurrentKey(), marked, key, value, number);
        if (key.getLength() > 0) {
          return true;
        }
        listener.totals(MarkedRows.partitionOf(mark), value);
      } else if (records.next()) {
        recordsOfAKey = records.getCurrentValues().iterator();
      } else {
        return false;
      }
    }
  }
}
