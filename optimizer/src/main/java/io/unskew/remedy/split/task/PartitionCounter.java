package io.unskew.remedy.split.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Collections.singletonList;

import io.unskew.balance.Hashes;
import io.unskew.balance.SourceTaskStats;
import io.unskew.exec.SinkStage;
import io.unskew.exec.TezTaskIo;
import io.unskew.exec.Trait;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.Context;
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
@Explain(
    displayName = "Partition Counter",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class PartitionCounter extends SinkStage {
  private static final long serialVersionUID = 1L;
  private static final int BUCKETS = 2048;
  private static final int KEYS_REPORTED = 16;

  /** A join's key with fewer votes multiplies too little to be worth a look. */
  private static final int VOTES_THAT_MULTIPLY = 2;

  private final Lanes lanes;
  private final KeyFormat format;
  private final @Nullable String defaultPartition;

  /**
   * A join's tasks report their most frequent keys; a write's, which alone have a {@code
   * defaultPartition}, one key for each lane.
   */
  public PartitionCounter(Lanes lanes, KeyFormat format, @Nullable String defaultPartition) {
    this.lanes = lanes;
    this.format = format;
    this.defaultPartition = defaultPartition;
    explain(
        "watched"
            + (lanes.ofAPartition > 1 ? " in " + Words.count(lanes.count(), "lane") : "")
            + ", so that a heavy partition can be split");
  }

  @Override
  protected String kind() {
    return "COUNT";
  }

  @Override
  public Set<Trait> traits() {
    return lanes.ofAPartition > 1 ? EnumSet.of(Trait.REHASHES) : EnumSet.noneOf(Trait.class);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Counting(task, next);
  }

  @Override
  protected void rehearse(Run run) throws IOException {
    sendMadeUpRows(run, format.allNull(), 0, -1);
  }

  private final class Counting implements Run, ReplayLog.OverflowListener {
    private final Context task;
    private final OutputCollector<HiveKey, BytesWritable> next;
    private final IntUnaryOperator laneOfHash = lanes.chooser();
    private final long[] rows = new long[lanes.count()];
    private final boolean byLane = defaultPartition != null;
    private final FrequentKeys frequent =
        defaultPartition != null
            ? new FrequentKeys(rows.length, 1, ownsItsFolder(defaultPartition))
            : new FrequentKeys(BUCKETS, VOTES_THAT_MULTIPLY, format.matchTest());
    private long bytes;
    private boolean unsaved;

    Counting(Context task, OutputCollector<HiveKey, BytesWritable> next) {
      this.task = task;
      this.next = next;
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      int hash = key.hashCode();
      int lane = laneOfHash.applyAsInt(hash);
      rows[lane]++;
      bytes += key.getLength() + value.getLength();
      frequent.vote(byLane ? lane : Hashes.mix(hash) & (BUCKETS - 1), lane, key);
      key.setHashCode(lane);
      next.collect(key, value);
      // Vectorized sinks reuse the key for a run of equal keys.
      key.setHashCode(hash);
    }

    @Override
    public void rowsAreUnsaved() {
      unsaved = true;
    }

    @Override
    public void finish() {
      SourceTaskStats stats =
          SourceTaskStats.of(
              bytes, rows, frequent.top(byLane ? rows.length : KEYS_REPORTED), unsaved);
      Event report = VertexManagerEvent.create(task.destination(), stats.payload());
      TezTaskIo.task().sendEvents(singletonList(report));
    }
  }

  /**
   * An empty text and the default partition's name share a folder with NULL. A writer fails if it
   * comes back to a folder that it has closed, so such a key must get no new neighbours. It is not
   * reported, and its lane is then neither cut nor merged.
   */
  private KeyFormat.MatchTest ownsItsFolder(String defaultPartition) {
    byte[] name = defaultPartition.getBytes(UTF_8);
    BinarySortableDeserializeRead reader = format.reader();
    boolean[] isText = new boolean[format.types.length];
    for (int column = 0; column < isText.length; column++) {
      isText[column] = format.types[column].getTypeName().matches("string|(var)?char.*");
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
}
