package io.unskew.remedy.topn.task;

import io.unskew.balance.Hashes;
import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.rows.MajorityVote;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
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
@Explain(
    displayName = "Window Limit",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class WindowLimit extends SinkStage {
  private static final long serialVersionUID = 1L;
  private static final int CELLS = 4096;
  private static final int VOTES_TO_BE_HELD = 32;
  private static final int MOST_VOTES = 4096;
  private static final long MOST_BYTES = 16 << 20;

  private final KeyFormat format;
  private final int partitionColumns;
  final int rows;
  final boolean keepsTies;
  final boolean countsTiesOnce;

  public WindowLimit(
      KeyFormat format, int partitionColumns, int rows, boolean keepsTies, boolean countsTiesOnce) {
    this.format = format;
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

  @Override
  protected String kind() {
    return "FIRST";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(Trait.DROPS_ROWS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Table(task, next);
  }

  private final class Table implements Run {
    private final Context task;
    private final OutputCollector<HiveKey, BytesWritable> next;
    private final KeyFormat.PrefixFinder prefix = format.prefixOf(partitionColumns);
    private final MajorityVote vote = new MajorityVote(CELLS, MOST_VOTES);
    private final @Nullable FirstRows[] held = new FirstRows[CELLS];
    private long bytes;
    private long rowsDropped;

    Table(Context task, OutputCollector<HiveKey, BytesWritable> next) {
      this.task = task;
      this.next = next;
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      FirstRows first = heldFor(Hashes.mix(key.hashCode()) & (CELLS - 1), key);
      if (first == null || !KeyTable.startsWith(key, first.partition)) {
        next.collect(key, value);
        return;
      }
      bytes -= first.heapBytes();
      first.offer(key, value);
      bytes += first.heapBytes();
      rowsDropped++;
      if (bytes > MOST_BYTES) {
        flushTheLarger();
      }
    }

    private @Nullable FirstRows heldFor(int cell, HiveKey key) throws IOException {
      long votes = vote.vote(cell, key.hashCode());
      if (votes == 0) {
        if (vote.votes(cell) == 0) {
          flush(cell);
        }
        return null;
      }
      if (held[cell] == null && votes >= VOTES_TO_BE_HELD) {
        FirstRows first =
            new FirstRows(
                Arrays.copyOf(key.getBytes(), prefix.lengthIn(key.getBytes(), key.getLength())),
                WindowLimit.this);
        held[cell] = first;
        bytes += first.heapBytes();
      }
      return held[cell];
    }

    private void flushTheLarger() throws IOException {
      for (int cell = 0; cell < CELLS; cell++) {
        FirstRows first = held[cell];
        if (first != null && first.heapBytes() > MOST_BYTES / CELLS / 2) {
          flush(cell);
        }
      }
    }

    private void flush(int cell) throws IOException {
      FirstRows first = held[cell];
      vote.clear(cell);
      if (first != null) {
        held[cell] = null;
        bytes -= first.heapBytes();
        rowsDropped -= first.sendTo(next, vote.leader(cell));
      }
    }

    @Override
    public void finish() throws IOException {
      for (int cell = 0; cell < CELLS; cell++) {
        flush(cell);
      }
      task.count("ROWS_DROPPED", rowsDropped);
    }
  }
}
