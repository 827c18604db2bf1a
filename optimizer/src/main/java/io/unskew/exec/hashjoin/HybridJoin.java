package io.unskew.exec.hashjoin;

import io.unskew.balance.Hashes;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.rows.LocalDisks;
import io.unskew.exec.rows.RowFile;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.exec.rows.StoredRow;
import java.io.Closeable;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * A hash join in bounded memory, for rows in any order.
 *
 * <p>The build side's first rows stay in memory. The others go to partitions on disk, as do the
 * streamed side's rows that may match them, and each partition is then joined in the same way. A
 * key that is too large for memory ends up alone in a partition, which is joined a table's worth at
 * a time.
 */
final class HybridJoin implements Closeable {
  private static final int PARTITION_BITS = 4;

  private final long maxBytes;
  private final boolean needsEachMatch;
  private final LocalDisks disks;
  private final Output output;
  private final RowsByKey inMemory = new RowsByKey();

  /** Where this pass spills to. */
  private final @Nullable Partition[] partitions = new Partition[1 << PARTITION_BITS];

  private final Deque<Partition> waiting = new ArrayDeque<>();
  private long buildBytes;
  private int pass;
  private boolean spills;
  private long rowsSpilled;

  /** A row meets each of its matches once, in one call or several, or else is unmatched once. */
  interface Output {
    /**
     * Takes the key's first row, and may advance it through the others. Returns whether any was a
     * match.
     */
    boolean matched(StoredRow match, BytesWritable value, boolean matchedBefore) throws IOException;

    void unmatched(BytesWritable key, BytesWritable value) throws IOException;

    /** Comes with each row that is read back from disk, since it may lead to neither of those. */
    void stillWorking() throws IOException;
  }

  /** Without {@code needsEachMatch}, only one row of each key of the build side is kept. */
  HybridJoin(long maxBytes, boolean needsEachMatch, LocalDisks disks, Output output) {
    this.maxBytes = maxBytes;
    this.needsEachMatch = needsEachMatch;
    this.disks = disks;
    this.output = output;
  }

  /** Takes all of the build side before any other row. */
  void addBuildRow(BytesWritable key, BytesWritable value) throws IOException {
    if ((needsEachMatch || inMemory.find(key) == null) && !keepInMemory(key, value)) {
      spillBuildRow(key, value);
    }
  }

  /** Takes the first row whatever its size, and none after one that it has refused. */
  private boolean keepInMemory(BytesWritable key, BytesWritable value) {
    boolean first = buildBytes == 0;
    buildBytes += RowsByKey.heapBytes(key, value);
    boolean fits = first || buildBytes <= maxBytes;
    if (fits) {
      inMemory.add(key, value);
    }
    return fits;
  }

  private void spillBuildRow(BytesWritable key, BytesWritable value) throws IOException {
    int index = partitionOf(key);
    Partition partition = partitions[index];
    if (partition == null) {
      partition = new Partition(key, disks);
      partitions[index] = partition;
      waiting.push(partition);
      spills = true;
    }
    partition.hasOneKey &= partition.firstKey.equals(key);
    partition.sharesAKeyWithMemory |= inMemory.find(key) != null;
    partition.build.add(key, value, false);
    rowsSpilled++;
  }

  /** Each pass divides the keys in another way. */
  private int partitionOf(BytesWritable key) {
    int hash = Hashes.mix(KeyTable.hashOf(key.getBytes(), key.getLength()) ^ Hashes.mix(pass));
    return hash >>> (Integer.SIZE - PARTITION_BITS);
  }

  void join(BytesWritable key, BytesWritable value) throws IOException {
    join(key, value, false);
  }

  private void join(BytesWritable key, BytesWritable value, boolean matchedBefore)
      throws IOException {
    StoredRow match = inMemory.find(key);
    Partition rest = spills ? partitions[partitionOf(key)] : null;
    boolean matched =
        (match != null && output.matched(match, value, matchedBefore)) || matchedBefore;
    if (rest != null && (match == null || rest.sharesAKeyWithMemory)) {
      rest.streamed.add(key, value, matched);
      rowsSpilled++;
    } else if (!matched) {
      output.unmatched(key, value);
    }
  }

  void joinSpilledRows() throws IOException {
    while (!waiting.isEmpty()) {
      try (Partition partition = waiting.pop()) {
        if (!partition.streamed.isEmpty()) {
          startPass();
          readBack(
              partition.build,
              partition.hasOneKey && needsEachMatch
                  ? (key, value, unused) -> addRowOfTheOnlyKey(key, value, partition)
                  : (key, value, unused) -> addBuildRow(key, value));
          readBack(partition.streamed, this::join);
        }
      }
    }
  }

  /**
   * Every table's worth has the key, so each notes the rows that it matched, and the last emits the
   * others.
   */
  private void addRowOfTheOnlyKey(BytesWritable key, BytesWritable value, Partition partition)
      throws IOException {
    while (!keepInMemory(key, value)) {
      try (RowFile streamed = partition.streamed) {
        partition.streamed = new RowFile(disks);
        readBack(
            streamed,
            (streamedKey, streamedValue, before) -> {
              StoredRow match = inMemory.find(streamedKey);
              partition.streamed.add(
                  streamedKey,
                  streamedValue,
                  (match != null && output.matched(match, streamedValue, before)) || before);
            });
      }
      startPass();
    }
  }

  private void readBack(RowFile file, RowFile.RowReader reader) throws IOException {
    file.readInto(
        (key, value, matched) -> {
          output.stillWorking();
          reader.read(key, value, matched);
        });
  }

  private void startPass() {
    inMemory.clear();
    Arrays.fill(partitions, null);
    buildBytes = 0;
    spills = false;
    pass++;
  }

  long rowsSpilled() {
    return rowsSpilled;
  }

  @Override
  public void close() {
    waiting.forEach(Partition::close);
  }

  private static final class Partition implements Closeable {
    final BytesWritable firstKey;
    final RowFile build;
    RowFile streamed;
    boolean hasOneKey = true;
    boolean sharesAKeyWithMemory;

    Partition(BytesWritable firstKey, LocalDisks disks) {
      this.firstKey = new BytesWritable(firstKey.copyBytes());
      this.build = new RowFile(disks);
      this.streamed = new RowFile(disks);
    }

    @Override
    public void close() {
      IOUtils.closeStreams(build, streamed);
    }
  }
}
