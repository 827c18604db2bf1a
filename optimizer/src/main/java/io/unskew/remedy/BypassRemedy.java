package io.unskew.remedy;

import static java.util.stream.Collectors.toList;

import io.unskew.decision.HotKey;
import io.unskew.decision.Limits;
import io.unskew.decision.Loads;
import io.unskew.decision.Skew;
import io.unskew.hive.CounterLimit;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.RowCounts;
import io.unskew.hive.TezSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.Feed;
import io.unskew.plan.JoinInput;
import io.unskew.plan.ShuffleJoin;
import io.unskew.task.BroadcastOutput;
import io.unskew.task.HotKeyJoin;
import io.unskew.task.HotKeyJoinDesc;
import io.unskew.task.HotRowBroadcast;
import io.unskew.task.HotRowBypass;
import io.unskew.task.KeyFormat;
import io.unskew.task.Rehearsal;
import io.unskew.task.Shortcut;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/**
 * Keeps the hot rows out of the shuffle: they are joined in the tasks that scan them.
 *
 * <pre>
 *   products -+- Dimension Replication - sink -\
 *             +- Broadcast Output               join - tail -\
 *                       :                      /              union
 *   orders ---+- Hot Row Bypass - sink -------/              /
 *             +- Hot Key Join - copy of the tail -----------/
 * </pre>
 */
public final class BypassRemedy implements Remedy {
  public static final String NAME = "bypass";

  /** A row that is joined in place, against one that is sorted, shuffled and merged. */
  private static final double COST_OF_A_HOT_ROW = 0.3;

  /** The scan must wait for the broadcast, and writes files of its own. */
  private static final double COST_OF_THE_BRANCH = 700_000;

  /** A generous guess, as the sample does not read the dimension's other columns. */
  private static final int BYTES_OF_A_DIMENSION_ROW = 2048;

  /** A key with more matches multiplies the work of scan tasks, which may be few. */
  private static final int MOST_MATCHES = 16;

  /**
   * Every scan task loads a key's dimension rows, which does not pay for fewer rows of a warm key.
   */
  private static final int FEWEST_ROWS = 100;

  /** Text is about so many times as large as the same rows in ORC. */
  private static final int MOST_SHRINKING = 4;

  private final HiveConf conf;
  private final long maxBytes;
  private final boolean forced;

  public BypassRemedy(HiveConf conf, Limits limits, boolean forced) {
    this.conf = conf;
    this.maxBytes = Math.min(limits.maxBroadcastBytes, HiveSettings.containerBytes(conf) / 8);
    this.forced = forced;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Proposal propose(ShuffleJoin join, Skew skew) throws Unsuited {
    JoinShape.requireTwoInputs(join);
    int big = rowsOf(skew.keys(), 0) >= rowsOf(skew.keys(), 1) ? 0 : 1;
    int dimension = 1 - big;
    boolean spreadable = join.inputs().get(big).isSpreadable();
    List<HotKey> keys =
        skew.keys().stream()
            .filter(
                key ->
                    !key.canMatch()
                        || (spreadable && (forced || key.rows(dimension) <= MOST_MATCHES)))
            .filter(key -> skew.isHot(key) || key.rows(big) >= FEWEST_ROWS)
            // The rows of two keys would be mixed, and compress worse.
            .limit(join.writes().compressByOrder() ? 1 : Long.MAX_VALUE)
            .collect(toList());
    Unsuited.require(!keys.isEmpty(), "no hot key has few enough matches");
    List<HotKey> broadcast = keys.stream().filter(HotKey::canMatch).collect(toList());
    Unsuited.require(
        forced || rowsOf(broadcast, dimension) * BYTES_OF_A_DIMENSION_ROW <= maxBytes,
        "the hot keys' dimension rows may not fit in a task's memory");
    BypassShape shape = new BypassShape(join, big, !broadcast.isEmpty());
    Unsuited.require(
        new CounterLimit(new TezSettings(conf)).allows(shape.graph, shape.addedEdges()),
        "its edges could pass Tez's limit on counters");

    Unsuited.require(
        !join.writes().leaveFilesForEachTask()
            || leastFileBytes(shape, rowsOf(keys, big), skew.census().rows(big))
                >= HiveSettings.smallFileBytes(conf),
        "each scan task would add a file below hive.merge.smallfiles.avgsize");
    Loads loads =
        skew.census()
            .without(keys, skew.reducers(), IntUnaryOperator.identity())
            .plus(keys, key -> key.rows(dimension));
    return new Proposal() {
      @Override
      public List<HotKey> keys() {
        return keys;
      }

      @Override
      public Loads loads() {
        return loads;
      }

      @Override
      public double cost() {
        return loads.total() + COST_OF_A_HOT_ROW * rowsOf(keys, big) + COST_OF_THE_BRANCH;
      }

      @Override
      public Runnable prepare() throws HiveException, IOException {
        int[] hashes = keys.stream().mapToInt(HotKey::hash).toArray();
        return BypassRemedy.this.prepare(shape, hashes, skew.reducers());
      }
    };
  }

  /** A low estimate of what one scan task writes: its split's hot rows, in the shuffled columns. */
  private double leastFileBytes(BypassShape shape, double hotRows, double shuffledRows) {
    JoinInput big = shape.sides.big;
    double scannedRows = shuffledRows;
    double columns = 1;
    for (Feed feed : big.feeds()) {
      scannedRows = Math.max(scannedRows, feed.scan().estimatedRows());
      columns = Math.max(columns, feed.scan().columns().size());
    }
    double part =
        hotRows / scannedRows * HiveCompat.valueColumns(shape.big.sinkDesc()).size() / columns;
    return Math.min(
        new TezSettings(conf).leastSplitBytes() * part / MOST_SHRINKING,
        hotRows * shape.join.writes().leastBytesOfARow(big));
  }

  private static double rowsOf(List<HotKey> keys, int input) {
    return keys.stream().mapToDouble(key -> key.rows(input)).sum();
  }

  private Runnable prepare(BypassShape shape, int[] hashes, int reducers)
      throws HiveException, IOException {
    KeyFormat key = new KeyFormat(shape.join);
    String hotKeys = Words.count(hashes.length, "key");
    HotKeyJoin hotJoin = hotJoin(shape, hashes[0], reducers);
    Rehearsal.of(hotJoin);

    HotRowBypass.Desc bypassDesc = new HotRowBypass.Desc(hashes);
    bypassDesc.explain(hotKeys + " handed to the Hot Key Join");
    Operator<?> sink = shape.big.operator();
    HotRowBypass bypass = new HotRowBypass(sink, bypassDesc, hotJoin);
    Rehearsal.of(bypass, key, new int[0]);

    List<Runnable> steps = new ArrayList<>();
    steps.add(shape.join.stage().pin(shape.join.node(), reducers, conf));
    steps.add(() -> Wiring.connect(Wiring.parentOf(sink), hotJoin));
    steps.add(() -> Wiring.insertAbove(sink, bypass));
    steps.add(() -> RowCounts.countInPlaceOf(sink, bypass));
    if (shape.broadcasts) {
      HotRowBroadcast.Desc desc = new HotRowBroadcast.Desc(hashes, key, maxBytes);
      desc.explain(hotKeys + " also broadcast");
      steps.add(prepareBroadcast(shape, desc, key));
    }
    for (BaseWork next : shape.nextVertices) {
      steps.add(() -> shape.graph.uniteInputs(shape.join.node().work(), shape.big.work(), next));
    }
    return () -> steps.forEach(Runnable::run);
  }

  private HotKeyJoin hotJoin(BypassShape shape, int hottestHash, int reducers)
      throws HiveException, IOException {
    HotKeyJoinDesc desc = new HotKeyJoinDesc();
    desc.broadcastFrom = shape.broadcasts ? shape.dimension.work().getName() : null;
    desc.maxBytes = maxBytes;
    desc.hottestHash = hottestHash;
    desc.shortcut = Shortcut.around(shape.big.operator()).orElse(null);
    desc.taskIndexOffset = shape.join.writesFiles() ? reducers : 0;
    desc.explain(shape.sides.kind().word() + " join of the hot keys, with no shuffle");
    HotKeyJoin hotJoin = new HotKeyJoin(shape.join.node().operator(), desc);
    new TailCopy(hotJoin, shape.sides, conf).runBesideTheOriginal(conf);
    return hotJoin;
  }

  private static Runnable prepareBroadcast(
      BypassShape shape, HotRowBroadcast.Desc desc, KeyFormat key)
      throws HiveException, IOException {
    Operator<?> sink = shape.dimension.operator();
    BroadcastOutput output = new BroadcastOutput(sink, shape.big.work().getName());
    HotRowBroadcast replication = new HotRowBroadcast(sink, desc, output);
    Rehearsal.of(replication, key, new int[0]);
    return () -> {
      Wiring.connect(Wiring.parentOf(sink), output);
      Wiring.insertAbove(sink, replication);
      shape.graph.broadcast(shape.dimension.work(), shape.big.work());
    };
  }
}
