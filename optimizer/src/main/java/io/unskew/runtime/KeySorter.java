package io.unskew.runtime;

import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;

/**
 * Puts rows in the order of their keys, and keeps the order in which each key's rows came.
 *
 * <p>It gathers the rows by key and sorts only the distinct keys, which takes a fraction of the
 * comparisons of a sort of all rows. What does not fit in memory goes to disk in sorted runs.
 */
public final class KeySorter implements RowTaker, Closeable {
  /** Each run that is being read holds a file open. */
  private static final int MOST_RUNS = 128;

  private final long maxBytes;
  private final LocalDisks disks;
  private final Runnable stillWorking;
  private final RowsByKey inMemory = new RowsByKey();
  private final List<RowFile> runs = new ArrayList<>();
  private long bytes;
  private long rowsSpilled;

  public KeySorter(long maxBytes, LocalDisks disks, Runnable stillWorking) {
    this.maxBytes = maxBytes;
    this.disks = disks;
    this.stillWorking = stillWorking;
  }

  @Override
  public void take(BytesWritable key, BytesWritable value) throws IOException {
    inMemory.add(key, value);
    bytes += RowsByKey.heapBytes(key, value);
    if (bytes > maxBytes) {
      spill();
    }
  }

  /** Hands on all rows, once. */
  public void drainInto(RowTaker next) throws IOException {
    if (runs.isEmpty()) {
      drainMemory(next);
      return;
    }
    spill();
    while (runs.size() > MOST_RUNS) {
      for (int first = 0; first < runs.size(); first++) {
        RowFile merged = new RowFile(disks);
        runs.add(first, merged);
        merge(
            runs.subList(first + 1, Math.min(runs.size(), first + 1 + MOST_RUNS)),
            (key, value) -> merged.add(key, value, false));
        merged.finishWriting();
      }
    }
    merge(runs, next);
  }

  private void spill() throws IOException {
    RowFile run = new RowFile(disks);
    runs.add(run);
    drainMemory(
        (key, value) -> {
          run.add(key, value, false);
          rowsSpilled++;
        });
    run.finishWriting();
  }

  private void drainMemory(RowTaker next) throws IOException {
    BytesWritable key = new BytesWritable();
    BytesWritable value = new BytesWritable();
    for (long newest : inMemory.inKeyOrder()) {
      StoredRow row = inMemory.at(newest);
      row.reverse();
      key.set(row.bytes(), row.keyStart(), row.keyLength());
      stillWorking.run();
      do {
        value.set(row.bytes(), row.valueStart(), row.valueLength());
        next.take(key, value);
      } while (row.advance());
    }
    inMemory.clear();
    bytes = 0;
  }

  /** Empties {@code files}. Of equal keys, the earlier run's come first. */
  private void merge(List<RowFile> files, RowTaker next) throws IOException {
    List<RowFile.Cursor> cursors = new ArrayList<>();
    Queue<Integer> least =
        new PriorityQueue<>(
            Comparator.<Integer, BytesWritable>comparing(run -> cursors.get(run).key)
                .thenComparingInt(run -> run));
    for (RowFile file : files) {
      RowFile.Cursor cursor = file.new Cursor();
      cursors.add(cursor);
      if (cursor.next()) {
        least.add(cursors.size() - 1);
      }
    }
    BytesWritable key = new BytesWritable();
    for (Integer run = least.poll(); run != null; run = least.poll()) {
      RowFile.Cursor cursor = cursors.get(run);
      key.set(cursor.key);
      stillWorking.run();
      boolean more;
      do {
        next.take(key, cursor.value);
        more = cursor.next();
      } while (more && cursor.key.equals(key));
      if (more) {
        least.add(run);
      }
    }
    files.forEach(IOUtils::closeStream);
    files.clear();
  }

  public long rowsSpilled() {
    return rowsSpilled;
  }

  @Override
  public void close() {
    runs.forEach(IOUtils::closeStream);
  }
}
