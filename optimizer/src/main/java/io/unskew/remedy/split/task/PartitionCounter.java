package io.unskew.remedy.split.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;
import static java.util.Objects.requireNonNull;

import io.unskew.balance.Hashes;
import io.unskew.balance.SourceTaskStats;
import io.unskew.hive.Wiring;
import io.unskew.exec.ExplainedDesc;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.SinkTap;
import io.unskew.exec.TezTaskIo;
import io.unskew.verdict.Words;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.serde2.binarysortable.fast.BinarySortableDeserializeRead;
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

  /** A join's key with fewer votes multiplies too little to be worth a look. */
  private static final int VOTES_THAT_MULTIPLY = 2;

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
    boolean byLane = conf.defaultPartition != null;
    FrequentKeys keys =
        conf.defaultPartition != null
            ? new FrequentKeys(rows.length, 1, ownsItsFolder(conf.defaultPartition))
            : new FrequentKeys(BUCKETS, VOTES_THAT_MULTIPLY, conf.key.matchTest());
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

  /**
   * An empty text and the default partition's name share a folder with NULL. A writer fails if it
   * comes back to a folder that it has closed, so such a key must get no new neighbours. It is not
   * reported, and its lane is then neither cut nor merged.
   */
  private KeyFormat.MatchTest ownsItsFolder(String defaultPartition) {
    byte[] name = defaultPartition.getBytes(UTF_8);
    BinarySortableDeserializeRead reader = conf.key.reader();
    boolean[] isText = new boolean[conf.key.types.length];
    for (int column = 0; column < isText.length; column++) {
      isText[column] = conf.key.types[column].getTypeName().matches("string|(var)?char.*");
    }
    return (key, length) -> {
      reader.set(key, 0, length);
      for (boolean text : isText) {
        if (reader.readNextField()
            && text
            && (reader.currentExternalBufferNeeded
                || reader.currentBytesLength == 0
                || StringExpr.equal(
                    reader.currentBytes,
                    reader.currentBytesStart,
                    reader.currentBytesLength,
                    name,
                    0,
                    name.length))) {
          return false;
        }
      }
      return true;
    };
  }

  @Override
  protected byte[] keyToRehearse() {
    return conf.key.allNull();
  }

  @Override
  protected int[] hashesToRehearse() {
    return new int[] {0, -1};
  }

  @Override
  protected void sendTheRest() {
    List<SourceTaskStats.Key> keys =
        requireNonNull(frequent).top(conf.defaultPartition != null ? rows.length : KEYS_REPORTED);
    boolean unsaved =
        Wiring.below(this).stream()
            .anyMatch(tap -> tap instanceof ReplayLog && ((ReplayLog) tap).isUnsaved());
    Event report =
        VertexManagerEvent.create(
            getReduceOutputName(), SourceTaskStats.of(bytes, rows, keys, unsaved).payload());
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
    private final KeyFormat key;
    private final @Nullable String defaultPartition;

    /**
     * A join's tasks report their most frequent keys; a write's, which alone have a {@code
     * defaultPartition}, one key for each lane.
     */
    public Desc(Lanes lanes, KeyFormat key, @Nullable String defaultPartition) {
      this.lanes = lanes;
      this.key = key;
      this.defaultPartition = defaultPartition;
      explain(
          "watched"
              + (lanes.ofAPartition > 1 ? " in " + Words.count(lanes.count(), "lane") : "")
              + ", so that a heavy partition can be split");
    }
  }
}
