package io.unskew.exec.replay;

import io.unskew.exec.SinkStage;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.rows.RowStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.hive.common.util.Murmur3;
import org.jspecify.annotations.Nullable;

/**
 * Makes a task send the same copied rows in every attempt, though it may compute other ones.
 *
 * <p>Each attempt writes those rows to an {@link AtomicCommit}, and commits it if the attempt
 * succeeds. Only the first commit takes, and every attempt sends what it finds there.
 *
 * <p>An attempt whose rows pass the limit commits an empty log, and every attempt then sends its
 * own rows. A watched join learns of that, and copies none of them. A salt has no such choice, so
 * there the attempts compare checksums, and one that differs fails.
 */
@Explain(
    displayName = "Replay Log",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class ReplayLog extends SinkStage {
  private static final long serialVersionUID = 1L;

  private final String folder;
  private final int @Nullable [] copiedHashes;
  private final long maxBytes;

  /**
   * The stage after a log of all rows, which must keep them from being copied if the log overflows.
   */
  public interface OverflowListener {
    void rowsAreUnsaved();
  }

  /** Without hashes, any row may be copied. */
  public ReplayLog(Path scratch, int @Nullable [] copiedHashes, long maxBytes) {
    this.folder = new Path(scratch, "unskew-copies-" + UUID.randomUUID()).toString();
    this.copiedHashes = copiedHashes;
    this.maxBytes = maxBytes;
    explain("a rerun sends the first attempt's copies");
  }

  @Override
  protected String kind() {
    return "KEEP";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(copiedHashes == null ? Trait.REPLAYS_ALL : Trait.REPLAYS_COPIES);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Attempt(task, next);
  }

  private enum Phase {
    SAVING,
    REPLAYED,
    UNSAVED
  }

  private final class Attempt implements Run {
    private final Context task;
    private final OutputCollector<HiveKey, BytesWritable> next;
    private final @Nullable HashIndex copied =
        copiedHashes == null ? null : new HashIndex(copiedHashes);
    private Phase phase = Phase.SAVING;
    private @Nullable AtomicCommit draft;
    private long room;
    private long checksum;

    Attempt(Context task, OutputCollector<HiveKey, BytesWritable> next) {
      this.task = task;
      this.next = next;
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      if (copied == null) {
        save(key, value);
      } else if (copied.indexOf(key.hashCode()) == HashIndex.ABSENT) {
        next.collect(key, value);
      } else {
        checksum +=
            Murmur3.hash64(
                value.getBytes(),
                0,
                value.getLength(),
                KeyTable.hashOf(key.getBytes(), key.getLength()));
        save(key, value);
      }
    }

    private void save(HiveKey key, BytesWritable value) throws IOException {
      if (phase == Phase.SAVING) {
        DataOutputStream rows = draft().out();
        room -= RowStream.MOST_HEADER_BYTES + key.getLength() + value.getLength();
        if (room >= 0) {
          RowStream.write(
              rows,
              key,
              value,
              (long) key.getDistKeyLength() << Integer.SIZE
                  | Integer.toUnsignedLong(key.hashCode()));
          return;
        }
        try (AtomicCommit noRows = new AtomicCommit(new Path(folder), task.settings())) {
          noRows.out().writeBoolean(false);
          settle(noRows);
        }
      }
      if (phase == Phase.UNSAVED) {
        next.collect(key, value);
      }
    }

    private AtomicCommit draft() throws IOException {
      if (draft == null) {
        // A salt's few keys may all lie in one task; a whole input lies in all.
        room = maxBytes / (copied == null ? TezTaskIo.task().getVertexParallelism() : 1);
        draft = new AtomicCommit(new Path(folder), task.settings());
        draft.out().writeBoolean(true);
      }
      return draft;
    }

    /** An attempt that had no such row commits too, or a rerun could add one. */
    @Override
    public void finish() throws HiveException, IOException {
      task.checkInputEnded();
      if (phase == Phase.SAVING) {
        settle(draft());
      }
      if (phase != Phase.UNSAVED) {
        return;
      }
      if (copied == null) {
        ((OverflowListener) next).rowsAreUnsaved();
      } else if (AtomicCommit.agreeOn(
              new Path(folder), name() + "-checksum", checksum, task.settings())
          != checksum) {
        throw new HiveException(
            "Unskew: this task ran again and made other rows, and the first ones passed unskew.admin.max.saved.bytes. Run the query with unskew.mode=off");
      }
    }

    /** Sends the rows of whichever commit was first, or this attempt's own if that holds none. */
    private void settle(AtomicCommit commit) throws IOException {
      RowStream.end(draft().out());
      commit.commitAs(name());
      try (DataInputStream first = commit.open(name())) {
        phase = first.readBoolean() ? Phase.REPLAYED : Phase.UNSAVED;
        if (phase == Phase.REPLAYED) {
          send(first);
          return;
        }
      }
      try (DataInputStream own = draft().openDraft()) {
        own.readBoolean();
        send(own);
      }
    }

    /** An application master that starts afresh may cut the input into another number of tasks. */
    private String name() {
      return task.taskIndex() + "-of-" + TezTaskIo.task().getVertexParallelism();
    }

    private void send(DataInputStream log) throws IOException {
      for (RowStream rows = new RowStream(); rows.next(log); ) {
        rows.key.setHashCode((int) rows.tag());
        rows.key.setDistKeyLength((int) (rows.tag() >>> Integer.SIZE));
        next.collect(rows.key, rows.value);
      }
    }

    @Override
    public void release() {
      IOUtils.closeStream(draft);
    }
  }
}
