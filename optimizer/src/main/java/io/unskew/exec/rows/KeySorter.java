package io.unskew.exec.rows;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Puts rows in the order of their keys, and keeps the order in which each key's rows came. What
 * does not fit in memory goes to disk in sorted runs.
 */
public final class KeySorter implements RowTaker, Closeable {
  /** Each run that is being read holds a file open. */
  private static final int MOST_RUNS = 128;

  private static final int ROWS_BETWEEN_SIGNS_OF_LIFE = 1024;

  private final long maxBytes;
  private final LocalDisks disks;
  private final Runnable stillWorking;
  private final List<RowFile> runs = new ArrayList<>();
  private RowPile inMemory = new RowPile();
  private long rowsSpilled;
  private long rowsRead;

  public KeySorter(long maxBytes, LocalDisks disks, Runnable stillWorking) {
    this.maxBytes = maxBytes;
    this.disks = disks;
    this.stillWorking = stillWorking;
  }

  @Override
  public void take(BytesWritable key, BytesWritable value) throws IOException {
    inMemory.add(key, value);
    if (inMemory.heapBytes() > maxBytes) {
      spill();
    }
  }

  /** All rows, once. */
  public RowSource sorted() throws IOException {
    if (runs.isEmpty()) {
      return withSignsOfLife(inMemory.sorted());
    }
    spill();
    while (runs.size() > MOST_RUNS) {
      for (int first = 0; first < runs.size(); first++) {
        RowFile merged = new RowFile(disks);
        runs.add(first, merged);
        List<RowFile> parts = runs.subList(first + 1, Math.min(runs.size(), first + 1 + MOST_RUNS));
        write(new Merge(parts), merged);
        parts.forEach(IOUtils::closeStream);
        parts.clear();
      }
    }
    return withSignsOfLife(new Merge(runs));
  }

  private void spill() throws IOException {
    RowFile run = new RowFile(disks);
    runs.add(run);
    write(inMemory.sorted(), run);
    rowsSpilled += inMemory.size();
    inMemory = new RowPile();
  }

  private void write(RowSource rows, RowFile run) throws IOException {
    withSignsOfLife(rows).drainInto((key, value) -> run.add(key, value, false));
    run.finishWriting();
  }

  private RowSource withSignsOfLife(RowSource rows) {
    return (key, value) -> {
      if (rowsRead++ % ROWS_BETWEEN_SIGNS_OF_LIFE == 0) {
        stillWorking.run();
      }
      return rows.next(key, value);
    };
  }

  public long rowsSpilled() {
    return rowsSpilled;
  }

  @Override
  public void close() {
    runs.forEach(IOUtils::closeStream);
  }

  /** Of equal keys, the earlier run's come first. */
  private static final class Merge implements RowSource {
    private final List<RowFile.Cursor> cursors = new ArrayList<>();
    private final Queue<Integer> least =
        new PriorityQueue<>(
            Comparator.<Integer, BytesWritable>comparing(run -> cursors.get(run).key)
                .thenComparingInt(run -> run));
    private @Nullable Integer current;

    Merge(List<RowFile> runs) throws IOException {
      for (RowFile run : runs) {
        RowFile.Cursor cursor = run.new Cursor();
        cursors.add(cursor);
        if (cursor.next()) {
          least.add(cursors.size() - 1);
        }
      }
      current = least.poll();
    }

    @Override
    public boolean next(BytesWritable key, BytesWritable value) throws IOException {
      if (current == null) {
        return false;
      }
      RowFile.Cursor cursor = cursors.get(current);
      key.set(cursor.key);
      value.set(cursor.value);
      if (!cursor.next()) {
        current = least.poll();
      } else if (!cursor.key.equals(key)) {
        least.add(current);
        current = least.poll();
      }
      return true;
    }
  }
}
