package io.unskew.runtime;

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
import org.jspecify.annotations.Nullable;

/**
 * Makes a task send the same copied rows in every attempt, though it may compute other ones.
 *
 * <p>Each attempt writes those rows to a {@link Claim}, and if it succeeds, claims the task's
 * folder. Only the first claim takes, and every attempt sends what it finds there.
 */
public final class FirstVersion extends SinkTap<FirstVersion.Desc> {
  private static final long serialVersionUID = 1L;

  private static final String FILE = "rows";

  private transient @Nullable OutputCollector<HiveKey, BytesWritable> next;
  private transient @Nullable InputEnd inputEnd;
  private transient @Nullable Claim claim;

  FirstVersion() {}

  public FirstVersion(Operator<?> sink, Desc desc) {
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
    HashIndex copied = conf.copiedHashes == null ? null : new HashIndex(conf.copiedHashes);
    return (key, value) -> {
      if (copied != null && copied.indexOf(key.hashCode()) == HashIndex.ABSENT) {
        shuffle.collect(key, value);
      } else {
        DataOutputStream rows = claim().out();
        rows.writeBoolean(true);
        rows.writeInt(key.hashCode());
        rows.writeInt(key.getDistKeyLength());
        key.write(rows);
        value.write(rows);
      }
    };
  }

  private Claim claim() throws IOException {
    if (claim == null) {
      claim = new Claim(new Path(conf.folder), FILE, getConfiguration());
    }
    return claim;
  }

  /** Having had no such row is a version too. */
  @Override
  protected void sendTheRest() throws HiveException, IOException {
    requireNonNull(inputEnd).check();
    claim().out().writeBoolean(false);
    // An application master that starts afresh may cut the input into another number of tasks.
    String task = taskIndex(getConfiguration()) + "-of-" + TezTaskIo.task().getVertexParallelism();
    claim().make(task);
    HiveKey key = new HiveKey();
    BytesWritable value = new BytesWritable();
    try (DataInputStream in = claim().open(task, FILE)) {
      while (in.readBoolean()) {
        key.setHashCode(in.readInt());
        key.setDistKeyLength(in.readInt());
        key.readFields(in);
        value.readFields(in);
        requireNonNull(next).collect(key, value);
      }
    }
  }

  @Override
  protected void letGo() {
    IOUtils.closeStream(claim);
    claim = null;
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

    /** Without hashes, any row may be copied. */
    public Desc(Path scratch, int @Nullable [] copiedHashes) {
      this.folder = new Path(scratch, "unskew-copies-" + UUID.randomUUID()).toString();
      this.copiedHashes = copiedHashes;
      explain("a rerun sends the first attempt's copies");
    }
  }
}
