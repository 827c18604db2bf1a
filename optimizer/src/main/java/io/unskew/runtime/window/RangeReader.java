package io.unskew.runtime.window;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;

/**
 * Gives a reducer the rows that {@link MarkedRows} hold, grouped by key as Hive expects, and notes
 * each one's mark.
 */
final class RangeReader implements KeyValuesAdapter {
  private final KeyValuesAdapter records;
  private final Listener listener;
  private final LazyBinaryUtils.VInt number = new LazyBinaryUtils.VInt();
  private final BytesWritable groupKey = new BytesWritable();
  private final Iterator<Object> rowsOfTheGroup = new Group();

  @SuppressWarnings("UnnecessaryLambda") // Made once, not for each group.
  private final Iterable<Object> group = () -> rowsOfTheGroup;

  private Iterator<Object> recordsOfAKey = Collections.emptyIterator();

  /** The reducer may still be reading one row while the next is looked at. */
  private HeldRow given = new HeldRow();

  private HeldRow ahead = new HeldRow();
  private boolean hasRowAhead;
  private boolean ended;
  private int markAhead;

  /** Hears of each record before the reducer gets it. */
  interface Listener {
    void totals(int partition, BytesWritable totals) throws IOException;

    void row(int mark);
  }

  RangeReader(KeyValuesAdapter records, Listener listener) {
    this.records = records;
    this.listener = listener;
  }

  private boolean lookAhead() throws IOException {
    while (!hasRowAhead && !ended) {
      if (recordsOfAKey.hasNext()) {
        BytesWritable value = (BytesWritable) recordsOfAKey.next();
        markAhead = MarkedRows.read((BytesWritable) records.getCurrentKey(), value, ahead, number);
        hasRowAhead = ahead.key.getLength() > 0;
        if (!hasRowAhead) {
          listener.totals(MarkedRows.partitionOf(markAhead), ahead.value);
        }
      } else if (records.next()) {
        recordsOfAKey = records.getCurrentValues().iterator();
      } else {
        ended = true;
      }
    }
    return hasRowAhead;
  }

  @Override
  public boolean next() throws IOException {
    if (lookAhead()) {
      groupKey.set(ahead.key);
    }
    return hasRowAhead;
  }

  @Override
  public Object getCurrentKey() {
    return groupKey;
  }

  @Override
  public Iterable<Object> getCurrentValues() {
    return group;
  }

  private final class Group implements Iterator<Object> {
    @Override
    public boolean hasNext() {
      try {
        return lookAhead() && groupKey.equals(ahead.key);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public Object next() {
      if (!hasNext()) {
        throw new NoSuchElementException();
      }
      HeldRow row = ahead;
      ahead = given;
      given = row;
      hasRowAhead = false;
      listener.row(markAhead);
      return row.value;
    }
  }
}
