package io.unskew.remedy.topn.task;

import static java.util.Objects.requireNonNull;

import io.unskew.balance.Hashes;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.SinkTap;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/**
 * Keeps out of the shuffle the rows that a filter on their rank would drop. Each cell of a fixed
 * table goes to the partition that outvotes the others there. Only its rows are held, so a row of a
 * rare partition costs two array reads.
 */
public final class WindowLimit extends SinkTap<WindowLimit.Desc> {
  private static final long serialVersionUID = 1L;

  private static final int CELLS = 4096;
  private static final int VOTES_TO_BE_HELD = 32;

  /** So that a partition which was frequent once gives way soon. */
  private static final int MOST_VOTES = 4096;

  private static final long MOST_BYTES = 16 << 20;

  private transient @Nullable Table table;

  WindowLimit() {}

  public WindowLimit(Operator<?> sink, Desc desc) {
    super("FIRST", sink, desc);
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    table = new Table(shuffle);
    return table;
  }

  @Override
  protected void sendTheRest() throws IOException {
    Table open = requireNonNull(table);
    for (int cell = 0; cell < CELLS; cell++) {
      open.release(cell);
    }
    count("ROWS_DROPPED", open.rowsDropped);
  }

  @Override
  protected void letGo() {
    table = null;
  }

  private final class Table implements OutputCollector<HiveKey, BytesWritable> {
    private final OutputCollector<HiveKey, BytesWritable> shuffle;
    private final KeyFormat.PrefixFinder prefix = conf.key.prefixOf(conf.partitionColumns);
    private final int[] hashes = new int[CELLS];
    private final int[] votes = new int[CELLS];
    private final @Nullable FirstRows[] held = new FirstRows[CELLS];
    private long bytes;
    private long rowsDropped;

    Table(OutputCollector<HiveKey, BytesWritable> shuffle) {
      this.shuffle = shuffle;
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      int cell = Hashes.mix(key.hashCode()) & (CELLS - 1);
      FirstRows rows = vote(cell, key);
      if (rows == null || !KeyTable.startsWith(key, rows.partition)) {
        shuffle.collect(key, value);
        return;
      }
      bytes -= rows.heapBytes();
      rows.offer(key, value);
      bytes += rows.heapBytes();
      rowsDropped++;
      if (bytes > MOST_BYTES) {
        releaseTheLarger();
      }
    }

    private @Nullable FirstRows vote(int cell, HiveKey key) throws IOException {
      if (hashes[cell] != key.hashCode()) {
        if (--votes[cell] <= 0) {
          release(cell);
          hashes[cell] = key.hashCode();
        }
        return null;
      }
      votes[cell] = Math.min(MOST_VOTES, votes[cell] + 1);
      if (held[cell] == null && votes[cell] >= VOTES_TO_BE_HELD) {
        FirstRows rows =
            new FirstRows(
                Arrays.copyOf(key.getBytes(), prefix.lengthIn(key.getBytes(), key.getLength())),
                conf);
        held[cell] = rows;
        bytes += rows.heapBytes();
      }
      return held[cell];
    }

    private void releaseTheLarger() throws IOException {
      for (int cell = 0; cell < CELLS; cell++) {
        FirstRows rows = held[cell];
        if (rows != null && rows.heapBytes() > MOST_BYTES / CELLS / 2) {
          release(cell);
        }
      }
    }

    private void release(int cell) throws IOException {
      FirstRows rows = held[cell];
      votes[cell] = 1;
      if (rows != null) {
        held[cell] = null;
        bytes -= rows.heapBytes();
        rowsDropped -= rows.sendTo(shuffle, hashes[cell]);
      }
    }
  }

  /** How many rows of each partition can matter. */
  @Explain(
      displayName = "Window Limit",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final KeyFormat key;
    private final int partitionColumns;
    final int rows;
    final boolean keepsTies;
    final boolean countsTiesOnce;

    public Desc(
        KeyFormat key, int partitionColumns, int rows, boolean keepsTies, boolean countsTiesOnce) {
      this.key = key;
      this.partitionColumns = partitionColumns;
      this.rows = rows;
      this.keepsTies = keepsTies;
      this.countsTiesOnce = countsTiesOnce;
      explain(
          "the first "
              + Words.count(rows, countsTiesOnce ? "value" : "row")
              + " of each frequent partition"
              + (keepsTies ? ", with ties" : ""));
    }
  }
}
