package io.unskew.remedy.bypass.task;

import static java.util.Objects.requireNonNull;

import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.SinkTap;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** On the big side's sink: hands the hot keys' rows to a {@link HotKeyJoin}, not to the shuffle. */
public final class HotRowBypass extends SinkTap<HotRowBypass.Desc> {
  private static final long serialVersionUID = 1L;

  private @Nullable HotKeyJoin join;

  HotRowBypass() {}

  public HotRowBypass(Operator<?> sink, Desc desc, HotKeyJoin join) {
    super("BYPASS", sink, desc);
    this.join = join;
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    HashIndex hot = new HashIndex(conf.hotHashes);
    HotKeyJoin hotJoin = requireNonNull(join);
    return (key, value) -> {
      if (hot.indexOf(key.hashCode()) == HashIndex.ABSENT || !hotJoin.offer(key, value)) {
        shuffle.collect(key, value);
        runTimeNumRows++;
      }
    };
  }

  @Override
  protected void handOn(Object rows, Operator<?> sink) throws HiveException {
    requireNonNull(join).takeHottestRows(rows, sink);
  }

  /** Which keys are hot. */
  @Explain(
      displayName = "Hot Row Bypass",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final int[] hotHashes;

    public Desc(int[] hotHashes) {
      this.hotHashes = hotHashes;
    }
  }
}
