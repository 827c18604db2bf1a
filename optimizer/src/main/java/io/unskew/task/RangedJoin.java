package io.unskew.task;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;

/**
 * A hash join in bounded memory, for a dimension that comes sorted by its keys' bytes.
 *
 * <p>The dimension is cut into ranges of keys that each fit. The first stays in memory. Each other
 * range goes to a file, and the big side's rows that fall in it go to another, to be joined at the
 * end. So no row is read back twice, and even a key that fills several ranges needs no more heap.
 */
final class RangedJoin implements Closeable {
  private final long maxBytes;
  private final Path[] folders;
  private final Output output;
  private final List<Range> spilled = new ArrayList<>();
  private DimensionRows inMemory = new DimensionRows();
  private long bytesOfLastRange;
  private long rowsSpilled;

  /** A row is matched once for each range that holds its key, or else unmatched once. */
  interface Output {
    /** Takes the key's first row, and may advance it through the others. */
    void matched(DimensionRow match, BytesWritable value) throws IOException;

    void unmatched(BytesWritable key, BytesWritable value) throws IOException;
  }

  RangedJoin(long maxBytes, Path[] folders, Output output) {
    this.maxBytes = maxBytes;
    this.folders = folders;
    this.output = output;
  }

  /** Takes all of the dimension, in the order of its keys, before any other row. */
  void addDimensionRow(BytesWritable key, BytesWritable value) throws IOException {
    long bytes = DimensionRows.heapBytes(key, value);
    if (bytesOfLastRange > 0 && bytesOfLastRange + bytes > maxBytes) {
      spilled.add(new Range(key, folders[spilled.size() % folders.length]));
      bytesOfLastRange = 0;
    }
    bytesOfLastRange += bytes;
    if (spilled.isEmpty()) {
      inMemory.add(key, value);
    } else {
      Range range = spilled.get(spilled.size() - 1);
      range.lastKey.set(key);
      range.dimension.add(key, value);
      rowsSpilled++;
    }
  }

  void join(BytesWritable key, BytesWritable value) throws IOException {
    boolean postponed = false;
    for (int i = firstRangeThatReaches(key);
        i < spilled.size() && spilled.get(i).firstKey.compareTo(key) <= 0;
        i++) {
      spilled.get(i).big.add(key, value);
      rowsSpilled++;
      postponed = true;
    }
    probe(key, value, postponed);
  }

  private int firstRangeThatReaches(BytesWritable key) {
    int low = 0;
    int high = spilled.size();
    while (low < high) {
      int middle = (low + high) >>> 1;
      if (spilled.get(middle).lastKey.compareTo(key) < 0) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private void probe(BytesWritable key, BytesWritable value, boolean postponed) throws IOException {
    DimensionRow match = inMemory.find(key);
    if (match != null) {
      output.matched(match, value);
    } else if (!postponed) {
      output.unmatched(key, value);
    }
  }

  /** A key that lies in a range but is not among its rows is in no other range either. */
  void joinSpilledRows() throws IOException {
    for (Range range : spilled) {
      inMemory = new DimensionRows();
      range.dimension.readInto(inMemory::add);
      range.big.readInto((key, value) -> probe(key, value, false));
    }
  }

  long rowsSpilled() {
    return rowsSpilled;
  }

  @Override
  public void close() {
    spilled.forEach(range -> IOUtils.closeStreams(range.dimension, range.big));
  }

  private static final class Range {
    final BytesWritable firstKey;
    final BytesWritable lastKey = new BytesWritable();
    final RowFile dimension;
    final RowFile big;

    Range(BytesWritable firstKey, Path folder) throws IOException {
      this.firstKey = new BytesWritable(firstKey.copyBytes());
      this.dimension = new RowFile(folder);
      this.big = new RowFile(folder);
    }
  }
}
