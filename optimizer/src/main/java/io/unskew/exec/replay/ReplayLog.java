package io.unskew.exec.replay;

import io.unskew.exec.InputEnd;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import io.unskew.exec.SinkTap;
import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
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
 * <p>Each attempt writes those rows to a {@link AtomicCommit}, and if it succeeds, claims the task's
 * folder. Only the first claim takes, and every attempt sends what it finds there.
 *
 * <p>An attempt whose rows pass the limit claims the folder with none. Every attempt then sends its
 * own. A watched join learns of that, and copies none of them. A salt has no such choice, so there
 * the attempts compare checksums, and one that differs fails.
 */
public final class ReplayLog extends SinkTap<ReplayLog.Desc> {
  private static final long serialVersionUID = 1L;
  private static final int HEADER_BYTES = 1 + 4 * Integer.BYTES;

  private enum Phase {
    SAVING,
    REPLAYED,
    UNSAVED
  }

  private transient @Nullable OutputCollector<HiveKey, BytesWritable> next;
  private transient @Nullable InputEnd inputEnd;
  private transient @Nullable AtomicCommit draft;
  private transient @Nullable Phase phase;
  private transient long room;
  private transient long checksum;

  ReplayLog() {}

  public ReplayLog(Operator<?> sink, Desc desc) {
    super("KEEP", sink, desc);
  }

  @Override
  protected void initializeOp(Configuration task) throws HiveException {
    super.initializeOp(task);
    inputEnd = InputEnd.watch();
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    next = shuffle;
    phase = Phase.SAVING;
    checksum = 0;
    HashIndex copied = conf.copiedHashes == null ? null : new HashIndex(conf.copiedHashes);
    return (key, value) -> {
      if (copied == null) {
        save(key, value);
      } else if (copied.indexOf(key.hashCode()) == HashIndex.ABSENT) {
        shuffle.collect(key, value);
      } else {
        checksum +=
            Murmur3.hash64(
                value.getBytes(),
                0,
                value.getLength(),
                KeyTable.hashOf(key.getBytes(), key.getLength()));
        save(key, value);
      }
    };
  }

  private void save(HiveKey key, BytesWritable value) throws IOException {
    if (phase == Phase.SAVING) {
      DataOutputStream rows = draft().out();
      room -= HEADER_BYTES + key.getLength() + value.getLength();
      if (room >= 0) {
        rows.writeBoolean(true);
        rows.writeInt(key.hashCode());
        rows.writeInt(key.getDistKeyLength());
        key.write(rows);
        value.write(rows);
        return;
      }
      try (AtomicCommit noRows = new AtomicCommit(new Path(conf.folder), getConfiguration())) {
        noRows.out().writeBoolean(false);
        settle(noRows);
      }
    }
    if (phase == Phase.UNSAVED) {
      requireNonNull(next).collect(key, value);
    }
  }

  private AtomicCommit draft() throws IOException {
    if (draft == null) {
      // A salt's few keys may all lie in one task; a whole input lies in all.
      room =
          conf.maxBytes / (conf.copiedHashes == null ? TezTaskIo.task().getVertexParallelism() : 1);
      draft = new AtomicCommit(new Path(conf.folder), getConfiguration());
      draft.out().writeBoolean(true);
    }
    return draft;
  }

  /** Having had no such row is a version too. */
  @Override
  protected void sendTheRest() throws HiveException, IOException {
    requireNonNull(inputEnd).check();
    if (phase == Phase.SAVING) {
      settle(draft());
    }
    if (phase == Phase.UNSAVED
        && conf.copiedHashes != null
        && AtomicCommit.agreeOn(new Path(conf.folder), task() + "-checksum", checksum, getConfiguration())
            != checksum) {
      throw new HiveException(
          "Unskew: this task ran again and made other rows, and the first ones passed unskew.admin.max.saved.bytes. Run the query with unskew.mode=off");
    }
  }

  /** Sends the rows of whichever claim was first, or this attempt's own if that holds none. */
  private void settle(AtomicCommit claim) throws IOException {
    draft().out().writeBoolean(false);
    claim.make(task());
    try (DataInputStream first = claim.open(task())) {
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
  private String task() {
    return taskIndex(getConfiguration()) + "-of-" + TezTaskIo.task().getVertexParallelism();
  }

  private void send(DataInputStream rows) throws IOException {
    HiveKey key = new HiveKey();
    BytesWritable value = new BytesWritable();
    while (rows.readBoolean()) {
      key.setHashCode(rows.readInt());
      key.setDistKeyLength(rows.readInt());
      key.readFields(rows);
      value.readFields(rows);
      requireNonNull(next).collect(key, value);
    }
  }

  /**
   * Whether another attempt may send other rows after all. It is known once this tap has closed.
   */
  public boolean isUnsaved() {
    return phase == Phase.UNSAVED && conf.copiedHashes == null;
  }

  @Override
  protected void letGo() {
    IOUtils.closeStream(draft);
    draft = null;
    next = null;
  }

  /** Which rows are kept, and where. */
  @Explain(
      displayName = "First Version",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final String folder;
    private final int @Nullable [] copiedHashes;
    private final long maxBytes;

    /** Without hashes, any row may be copied. */
    public Desc(Path scratch, int @Nullable [] copiedHashes, long maxBytes) {
      this.folder = new Path(scratch, "unskew-copies-" + UUID.randomUUID()).toString();
      this.copiedHashes = copiedHashes;
      this.maxBytes = maxBytes;
      explain("a rerun sends the first attempt's copies");
    }
  }
}
