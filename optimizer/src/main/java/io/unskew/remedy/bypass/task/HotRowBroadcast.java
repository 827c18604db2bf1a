package io.unskew.remedy.bypass.task;

import static java.util.Objects.requireNonNull;

import io.unskew.hive.TaskInternals;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.exec.SinkTap;
import java.io.IOException;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** On the dimension's sink: also sends the hot keys' rows to the tasks that scan the big side. */
public final class HotRowBroadcast extends SinkTap<HotRowBroadcast.Desc> {
  private static final long serialVersionUID = 1L;

  private @Nullable BroadcastOutput output;
  private transient long rows;
  private transient long bytes;

  HotRowBroadcast() {}

  public HotRowBroadcast(Operator<?> sink, Desc desc, BroadcastOutput output) {
    super("REPLICATE", sink, desc);
    this.output = output;
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    // A container reuses its operators for its next task.
    rows = 0;
    bytes = 0;
    BroadcastOutput broadcast = requireNonNull(output);
    HashIndex hot = new HashIndex(conf.hotHashes);
    KeyFormat.MatchTest matchTest = conf.key.matchTest();
    HiveKey untagged = new HiveKey();
    untagged.setHashCode(0);
    return (key, value) -> {
      // Once past the limit every reader gives up, so further rows would serve nobody.
      if (hot.indexOf(key.hashCode()) != HashIndex.ABSENT
          && bytes <= conf.maxBytes
          && matchTest.canMatch(key)) {
        untagged.set(key.getBytes(), 0, key.getDistKeyLength());
        broadcast.send(untagged, value);
        rows++;
        bytes += RowsByKey.heapBytes(untagged, value);
      }
      shuffle.collect(key, value);
    };
  }

  @Override
  protected void processMadeUpRows() throws IOException {
    super.processMadeUpRows();
    TaskInternals.rehearseWatching();
  }

  @Override
  protected void closeOp(boolean abort) {
    count("ROWS_BROADCAST", rows);
  }

  /** Which keys are hot, and how much of them a task may hold. */
  @Explain(
      displayName = "Dimension Replication",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final int[] hotHashes;
    private final KeyFormat key;
    private final long maxBytes;

    public Desc(int[] hotHashes, KeyFormat key, long maxBytes) {
      this.key = key;
      this.hotHashes = hotHashes;
      this.maxBytes = maxBytes;
    }
  }
}
