package io.unskew.rule;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.Freedom;
import io.unskew.balance.HotKey;
import io.unskew.balance.Layout;
import io.unskew.balance.Loads;
import io.unskew.balance.Skew;
import io.unskew.edit.AddBroadcast;
import io.unskew.edit.BranchOff;
import io.unskew.edit.Edit;
import io.unskew.edit.PinReducers;
import io.unskew.edit.TapSink;
import io.unskew.edit.UniteInputs;
import io.unskew.hive.CounterLimit;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezSettings;
import io.unskew.plan.Expressions;
import io.unskew.plan.Feed;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Repeatability;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.bypass.BroadcastCopy;
import io.unskew.runtime.bypass.BroadcastOutput;
import io.unskew.runtime.bypass.HotKeyJoin;
import io.unskew.runtime.bypass.HotKeyJoinDesc;
import io.unskew.runtime.bypass.HotRowBroadcast;
import io.unskew.runtime.bypass.HotRowBypass;
import io.unskew.runtime.join.Shortcut;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * Keeps the hot rows out of the shuffle: they are joined in the tasks that scan them.
 *
 * <pre>
 *   products - sink -\                    products -+- Dimension Replication - sink -\
 *                     join - tail   =&gt;              +- Broadcast Output               join - tail -\
 *   orders --- sink -/                                        :                      /              union
 *                                         orders ---+- Hot Row Bypass - sink -------/              /
 *                                                   +- Hot Key Join - copy of the tail -----------/
 * </pre>
 */
public final class BypassHotRows implements Rule {
  /** A row that is joined in place, against one that is shuffled to a hash join. */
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

  @Override
  public Remedy remedy() {
    return new Remedy("bypass", "Hot rows skip the shuffle");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin();
  }

  @Override
  public Proposal propose(Case at) throws Refused {
    Refusal.MANY_INPUTS.unless(at.shuffle.inputs().size() == 2);
    Skew skew = at.skew;
    int big = rowsOf(skew.keys(), 0) >= rowsOf(skew.keys(), 1) ? 0 : 1;
    boolean askedFor = at.wishes.asksFor(remedy());
    List<HotKey> keys = keysToBypass(at, big, askedFor);
    List<HotKey> broadcast = keys.stream().filter(HotKey::canMatch).collect(toList());
    Refusal.BROADCAST_TOO_LARGE.unless(
        askedFor || rowsOf(broadcast, 1 - big) * BYTES_OF_A_DIMENSION_ROW <= maxBytes(at));
    BypassShape shape = new BypassShape(at.shuffle, big, !broadcast.isEmpty());
    Refusal.MAP_JOIN_FOLLOWS.unless(shape.bytesOfSmallSides <= maxBytes(at));
    Refusal.COUNTER_LIMIT.unless(
        new CounterLimit(new TezSettings(at.conf)).allows(shape.graph, shape.addedEdges()));
    if (at.shuffle.writes().leaveFilesForEachTask()) {
      double fileBytes = leastFileBytes(at, shape, rowsOf(keys, big));
      Refusal.SMALL_FILES.unless(fileBytes >= HiveSettings.smallFileBytes(at.conf));
      Refusal.LARGER_TABLE.unless(
          at.growthOfOwnTables().allMatch(table -> table.isPaidForBy(fileBytes)));
    }
    Optional<Layout> rest = keys.size() == 1 ? layoutOfTheRest(at, keys) : Optional.empty();
    Loads loads =
        rest.map(Layout::loads)
            .orElseGet(
                () -> skew.census().without(keys, skew.reducers(), IntUnaryOperator.identity()))
            .plus(keys, key -> key.rows(1 - big))
            .plus(
                skew.keys(),
                key -> rest.isPresent() || keys.contains(key) ? 0 : key.excessOutput());
    Refusal.NO_GAIN.unless(skew.isRelievedBy(loads));
    int[] hashes = keys.stream().mapToInt(HotKey::hash).toArray();
    return new Proposal(
        keys,
        loads,
        COST_OF_A_HOT_ROW * rowsOf(keys, big) + COST_OF_THE_BRANCH,
        () -> {
          List<Edit> edits = edits(at, shape, hashes);
          rest.ifPresent(layout -> edits.addAll(Routing.of(at, layout)));
          return edits;
        });
  }

  /**
   * Where only the hottest key may be bypassed, the other frequent ones are moved whole to emptier
   * reducers.
   */
  private static Optional<Layout> layoutOfTheRest(Case at, List<HotKey> bypassed) {
    Skew rest = at.skew.without(bypassed, at.limits);
    return Optional.of(rest)
        .filter(Skew::isSkewed)
        .map(
            skew ->
                Layout.plan(skew, new Freedom(new boolean[2], !at.shuffle.hasFloatingKey(), 0, 0)))
        .filter(layout -> rest.isRelievedBy(layout.loads()) && !Routing.wouldLeak(at, layout));
  }

  private static List<HotKey> keysToBypass(Case at, int big, boolean askedFor) throws Refused {
    List<HotKey> keys = new ArrayList<>(at.skew.keys());
    keys.removeIf(key -> !at.skew.isHot(key) && key.rows(big) < FEWEST_ROWS);
    Refusal.NO_GAIN.unless(!keys.isEmpty());
    keys.removeIf(
        key ->
            key.canMatch()
                && !at.shuffle.consumer().maySpread(big)
                && !canSendWitnesses(at.shuffle, big));
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(!keys.isEmpty());
    keys.removeIf(key -> key.canMatch() && !askedFor && key.rows(1 - big) > MOST_MATCHES);
    Refusal.TOO_MANY_MATCHES.unless(!keys.isEmpty());
    // The rows of two keys would be mixed, and compress worse.
    return at.shuffle.writes().compressByOrder() ? keys.subList(0, 1) : keys;
  }

  /**
   * An outer join that keeps the dimension's rows must learn that they matched. With nothing but
   * equalities in ON, one shuffled row of the key shows it. Every attempt of a task must pick the
   * same one.
   */
  private static boolean canSendWitnesses(Shuffle join, int big) {
    ShuffleInput input = join.inputs().get(big);
    return Join.of(join).multiplies()
        && Expressions.filtersOf(Join.of(join).desc()).isEmpty()
        && input.sinks().stream()
            .allMatch(sink -> input.repeatability(sink) == Repeatability.SEQUENCE);
  }

  private static long maxBytes(Case at) {
    return Math.min(at.limits.maxBroadcastBytes, HiveSettings.containerBytes(at.conf) / 8);
  }

  /** A low estimate of what one scan task writes: its split's hot rows, in the shuffled columns. */
  private static double leastFileBytes(Case at, BypassShape shape, double hotRows) {
    ShuffleInput big = shape.sides.big;
    double scannedRows = at.skew.census().rows(big.position());
    double columns = 1;
    for (Feed feed : big.feeds()) {
      scannedRows = Math.max(scannedRows, feed.scan().estimatedRows());
      columns = Math.max(columns, feed.scan().columns().size());
    }
    double part =
        hotRows / scannedRows * HiveCompat.valueColumns(shape.big.sinkDesc()).size() / columns;
    return Math.min(
        new TezSettings(at.conf).leastSplitBytes() * part / MOST_SHRINKING,
        hotRows * at.shuffle.writes().leastBytesOfARow(big));
  }

  private static double rowsOf(List<HotKey> keys, int input) {
    return keys.stream().mapToDouble(key -> key.rows(input)).sum();
  }

  private static List<Edit> edits(Case at, BypassShape shape, int[] hashes)
      throws HiveException, IOException {
    String hotKeys = Words.count(hashes.length, "key");
    HotKeyJoin hotJoin = hotJoin(at, shape, hashes[0]);
    HotRowBypass.Desc bypass = new HotRowBypass.Desc(hashes);
    bypass.explain(hotKeys + " handed to the Hot Key Join");
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(at.shuffle, at.skew.reducers(), at.conf));
    edits.add(new BranchOff(shape.big, hotJoin));
    edits.add(
        new TapSink(shape.big.operator(), new HotRowBypass(shape.big.operator(), bypass, hotJoin)));
    if (shape.broadcasts) {
      Operator<?> sink = shape.dimension.operator();
      HotRowBroadcast.Desc broadcast =
          new HotRowBroadcast.Desc(hashes, at.shuffle.keyFormat(), maxBytes(at));
      broadcast.explain(hotKeys + " also broadcast");
      BroadcastOutput output = new BroadcastOutput(sink, shape.big.work().getName());
      edits.add(new BranchOff(shape.dimension, output));
      edits.add(new TapSink(sink, new HotRowBroadcast(sink, broadcast, output)));
      edits.add(new AddBroadcast(shape.graph, shape.dimension.work(), shape.big.work()));
    }
    for (PlanNode small : shape.smallSides) {
      BroadcastOutput output = new BroadcastOutput(small.operator(), shape.big.work().getName());
      edits.add(new BranchOff(small, output));
      edits.add(new TapSink(small.operator(), new BroadcastCopy(small.operator(), output)));
      edits.add(new AddBroadcast(shape.graph, small.work(), shape.big.work()));
    }
    for (BaseWork next : shape.nextVertices) {
      edits.add(new UniteInputs(shape.graph, at.shuffle.node().work(), shape.big.work(), next));
    }
    return edits;
  }

  private static HotKeyJoin hotJoin(Case at, BypassShape shape, int hottestHash)
      throws HiveException, IOException {
    HotKeyJoinDesc desc = new HotKeyJoinDesc();
    desc.broadcastFrom = shape.broadcasts ? shape.dimension.work().getName() : null;
    desc.maxBytes = maxBytes(at);
    desc.hottestHash = hottestHash;
    desc.sendsWitnesses = !at.shuffle.consumer().maySpread(shape.sides.big.position());

    boolean writesFiles =
        at.shuffle.consumer().tail().stream()
            .anyMatch(operator -> operator.getConf() instanceof FileSinkDesc);
    desc.taskIndexOffset =
        !writesFiles
            ? 0
            : at.isDoubtful ? SplitAtRunTime.mostTasks(at, at.skew.reducers()) : at.skew.reducers();
    desc.explain(shape.sides.kind().word() + " join of the hot keys, with no shuffle");
    HotKeyJoin hotJoin = new HotKeyJoin(at.shuffle.node().operator(), desc);
    Tail.besideHives(hotJoin, shape.sides, at.conf);
    if (desc.isVectorized() && !desc.testsConditions) {
      desc.shortcut = Shortcut.around(shape.big.operator()).orElse(null);
    }
    return hotJoin;
  }
}
