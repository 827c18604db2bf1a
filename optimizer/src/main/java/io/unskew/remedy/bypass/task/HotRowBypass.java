package io.unskew.remedy.bypass.task;

import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.HashIndex;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * On the streamed side's sink: hands the hot keys' rows to a {@link HotKeyJoin}, not to the
 * shuffle.
 */
@Explain(
    displayName = "Hot Row Bypass",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class HotRowBypass extends SinkStage {
  private static final long serialVersionUID = 1L;

  private final int[] hotHashes;
  private final boolean sendsWitnesses;

  /**
   * A witness is a key's first row in a task. It is shuffled after all, and tells a reducer that
   * keeps the build side's rows that they have a match.
   */
  public HotRowBypass(int[] hotHashes, boolean sendsWitnesses) {
    this.hotHashes = hotHashes;
    this.sendsWitnesses = sendsWitnesses;
    explain(Words.count(hotHashes.length, "key") + " handed to the Hot Key Join");
  }

  @Override
  protected String kind() {
    return "BYPASS";
  }

  @Override
  public Set<Trait> traits() {
    return sendsWitnesses
        ? EnumSet.of(Trait.DIVERTS_ROWS, Trait.SENDS_WITNESSES, Trait.READS_POSITION)
        : EnumSet.of(Trait.DIVERTS_ROWS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    HashIndex hot = new HashIndex(hotHashes);
    HotKeyJoin join = (HotKeyJoin) task.branch();
    return new Run() {
      @Override
      public void handOn(Object rows, Operator<?> sink) throws HiveException {
        join.takeHottestRows(rows, sink);
      }

      @Override
      public void collect(HiveKey key, BytesWritable value) throws IOException {
        if (hot.indexOf(key.hashCode()) == HashIndex.ABSENT
            || !join.offer(key, value, sendsWitnesses)) {
          next.collect(key, value);
          task.countShuffledRow();
        }
      }
    };
  }
}
