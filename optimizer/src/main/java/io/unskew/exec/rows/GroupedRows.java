package io.unskew.exec.rows;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Iterator;
import java.util.NoSuchElementException;
import org.apache.hadoop.hive.ql.exec.tez.KeyValuesAdapter;
import org.apache.hadoop.io.BytesWritable;

/** Gives a reducer rows that are in the order of their keys, grouped by key as Hive expects. */
public final class GroupedRows implements KeyValuesAdapter {
  private final RowSource rows;
  private final Runnable onGiving;
  private final BytesWritable groupKey = new BytesWritable();
  private final Iterator<Object> rowsOfTheGroup = new Group();

  @SuppressWarnings("UnnecessaryLambda") // Made once, not for each group.
  private final Iterable<Object> group = () -> rowsOfTheGroup;

  /** The reducer may still be reading one row while the next is looked at. */
  private HeldRow given = new HeldRow();

  private HeldRow ahead = new HeldRow();
  private boolean hasRowAhead;
  private boolean ended;

  /** {@code onGiving} runs when the reducer takes the row that was read last. */
  public GroupedRows(RowSource rows, Runnable onGiving) {
    this.rows = rows;
    this.onGiving = onGiving;
  }

  private boolean lookAhead() throws IOException {
    if (!hasRowAhead && !ended) {
      hasRowAhead = rows.next(ahead.key, ahead.value);
      ended = !hasRowAhead;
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
      onGiving.run();
      return row.value;
    }
  }
}
