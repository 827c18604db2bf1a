package io.unskew.remedy.bypass.task;

import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.rows.RowsByKey;
import io.unskew.hive.TaskInternals;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * On the build side's sink: also sends the hot keys' rows to the tasks that scan the streamed side.
 */
@Explain(
    displayName = "Dimension Replication",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class HotRowBroadcast extends SinkStage {
  private static final long serialVersionUID = 1L;

  private final int[] hotHashes;
  private final KeyFormat format;
  private final long maxBytes;

  public HotRowBroadcast(int[] hotHashes, KeyFormat format, long maxBytes) {
    this.hotHashes = hotHashes;
    this.format = format;
    this.maxBytes = maxBytes;
    explain(Words.count(hotHashes.length, "key") + " also broadcast");
  }

  @Override
  protected String kind() {
    return "REPLICATE";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(Trait.BROADCASTS_ROWS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    BroadcastOutput broadcast = (BroadcastOutput) task.branch();
    HashIndex hot = new HashIndex(hotHashes);
    KeyFormat.MatchTest matchTest = format.matchTest();
    HiveKey untagged = new HiveKey();
    untagged.setHashCode(0);
    return new Run() {
      private long rows;
      private long bytes;

      @Override
      public void collect(HiveKey key, BytesWritable value) throws IOException {
        // Once past the limit every reader gives up, so further rows would serve nobody.
        if (hot.indexOf(key.hashCode()) != HashIndex.ABSENT
            && bytes <= maxBytes
            && matchTest.canMatch(key)) {
          untagged.set(key.getBytes(), 0, key.getDistKeyLength());
          broadcast.send(untagged, value);
          rows++;
          bytes += RowsByKey.heapBytes(untagged, value);
        }
        next.collect(key, value);
      }

      @Override
      public void finish() {
        task.count("ROWS_BROADCAST", rows);
      }
    };
  }

  @Override
  protected void rehearse(Run run) {
    TaskInternals.rehearseWatching();
  }
}
