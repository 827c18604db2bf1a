package io.unskew.runtime.split;

import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.unskew.balance.Hashes;
import io.unskew.balance.TaskCount;
import io.unskew.runtime.ExplainedDesc;
import io.unskew.runtime.KeyFormat;
import io.unskew.runtime.SinkTap;
import io.unskew.runtime.TezTaskIo;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.apache.tez.runtime.api.Event;
import org.apache.tez.runtime.api.events.VertexManagerEvent;
import org.jspecify.annotations.Nullable;

/**
 * Counts the rows that a task sends to each lane, and tells the {@link SplitManager}. Tez's own
 * report has only whole megabytes, or powers of ten.
 */
public final class PartitionCounter extends SinkTap<PartitionCounter.Desc> {
  private static final long serialVersionUID = 1L;

  private static final int BUCKETS = 2048;
  private static final int KEYS_REPORTED = 16;

  private transient long[] rows = {};
  private transient long bytes;
  private transient @Nullable FrequentKeys frequent;

  PartitionCounter() {}

  public PartitionCounter(Operator<?> sink, Desc desc) {
    super("COUNT", sink, desc);
  }

  @Override
  protected OutputCollector<HiveKey, BytesWritable> wrap(
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    rows = new long[conf.lanes.count()];
    bytes = 0;
    IntUnaryOperator lanes = conf.lanes.chooser();
    boolean byLane = conf.joinKey == null;
    FrequentKeys keys =
        conf.joinKey == null
            ? new FrequentKeys(rows.length, (key, length) -> true)
            : new FrequentKeys(BUCKETS, conf.joinKey.matchTest());
    frequent = keys;
    return (key, value) -> {
      int hash = key.hashCode();
      int lane = lanes.applyAsInt(hash);
      rows[lane]++;
      bytes += key.getLength() + value.getLength();
      keys.vote(byLane ? lane : Hashes.mix(hash) & (BUCKETS - 1), lane, key);
      key.setHashCode(lane);
      shuffle.collect(key, value);
      // Vectorized sinks reuse the key for a run of equal keys.
      key.setHashCode(hash);
    };
  }

  @Override
  protected int[] hashesToRehearse() {
    return new int[] {0, -1};
  }

  @Override
  protected void sendTheRest() {
    List<TaskCount.Key> keys =
        requireNonNull(frequent).top(conf.joinKey == null ? rows.length : KEYS_REPORTED);
    Event report =
        VertexManagerEvent.create(getReduceOutputName(), TaskCount.of(bytes, rows, keys).payload());
    TezTaskIo.task().sendEvents(singletonList(report));
  }

  /** The lanes. All sinks of a shuffle have the same. */
  @Explain(
      displayName = "Partition Counter",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Desc extends ExplainedDesc {
    private static final long serialVersionUID = 1L;

    private final Lanes lanes;
    private final @Nullable KeyFormat joinKey;

    /** A join's tasks report their most frequent keys; a write's, one key for each lane. */
    public Desc(Lanes lanes, @Nullable KeyFormat joinKey) {
      this.lanes = lanes;
      this.joinKey = joinKey;
      explain("watched, so that a heavy partition can be split");
    }
  }
}
