package io.unskew.remedy.bypass;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.vector.JoinTail;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.Rule;
import io.unskew.remedy.split.SplitAtRunTime;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.SaltConstraints;
import io.unskew.balance.HotKey;
import io.unskew.balance.SaltLayout;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.Skew;
import io.unskew.rewrite.lower.AddBroadcast;
import io.unskew.rewrite.lower.BranchOff;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.PinReducers;
import io.unskew.rewrite.lower.TapSink;
import io.unskew.rewrite.lower.UniteInputs;
import io.unskew.hive.CounterLimit;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezSettings;
import io.unskew.plan.Expressions;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Determinism;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.bypass.task.BroadcastCopy;
import io.unskew.remedy.bypass.task.BroadcastOutput;
import io.unskew.remedy.bypass.task.HotKeyJoin;
import io.unskew.remedy.bypass.task.HotKeyJoinDesc;
import io.unskew.remedy.bypass.task.HotRowBroadcast;
import io.unskew.remedy.bypass.task.HotRowBypass;
import io.unskew.exec.hashjoin.Shortcut;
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
  public Proposal propose(RuleContext context) throws Refused {
    Refusal.MANY_INPUTS.unless(context.shuffle.inputs().size() == 2);
    Skew skew = context.skew;
    int big = rowsOf(skew.keys(), 0) >= rowsOf(skew.keys(), 1) ? 0 : 1;
    boolean askedFor = context.wishes.asksFor(remedy());
    List<HotKey> keys = keysToBypass(context, big, askedFor);
    List<HotKey> broadcast = keys.stream().filter(HotKey::canMatch).collect(toList());
    Refusal.BROADCAST_TOO_LARGE.unless(
        askedFor || rowsOf(broadcast, 1 - big) * BYTES_OF_A_DIMENSION_ROW <= maxBytes(context));
    BypassShape shape = new BypassShape(context.shuffle, big, !broadcast.isEmpty());
    Refusal.MAP_JOIN_FOLLOWS.unless(shape.bytesOfSmallSides <= maxBytes(context));
    Refusal.COUNTER_LIMIT.unless(
        new CounterLimit(new TezSettings(context.conf)).allows(shape.graph, shape.addedEdges()));
    if (context.shuffle.writes().leaveFilesForEachTask()) {
      double fileBytes = leastFileBytes(context, shape, rowsOf(keys, big));
      Refusal.SMALL_FILES.unless(fileBytes >= HiveSettings.smallFileBytes(context.conf));
      Refusal.LARGER_TABLE.unless(
          context.growthOfOwnTables().allMatch(table -> table.isPaidForBy(fileBytes)));
    }
    Optional<SaltLayout> rest = keys.size() == 1 ? layoutOfTheRest(context, keys) : Optional.empty();
    LoadEstimate loads =
        rest.map(SaltLayout::loads)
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
          List<Edit> edits = edits(context, shape, hashes);
          rest.ifPresent(layout -> edits.addAll(SaltRouting.of(context, layout)));
          return edits;
        });
  }

  /**
   * Where only the hottest key may be bypassed, the other frequent ones are moved whole to emptier
   * reducers.
   */
  private static Optional<SaltLayout> layoutOfTheRest(RuleContext context, List<HotKey> bypassed) {
    Skew rest = context.skew.without(bypassed, context.limits);
    return Optional.of(rest)
        .filter(Skew::isSkewed)
        .map(
            skew ->
                SaltLayout.plan(skew, new SaltConstraints(new boolean[2], !context.shuffle.hasFloatingKey(), 0, 0)))
        .filter(layout -> rest.isRelievedBy(layout.loads()) && !SaltRouting.wouldLeak(context, layout));
  }

  private static List<HotKey> keysToBypass(RuleContext context, int big, boolean askedFor) throws Refused {
    List<HotKey> keys = new ArrayList<>(context.skew.keys());
    keys.removeIf(key -> !context.skew.isHot(key) && key.rows(big) < FEWEST_ROWS);
    Refusal.NO_GAIN.unless(!keys.isEmpty());
    keys.removeIf(
        key ->
            key.canMatch()
                && !context.shuffle.consumer().maySpread(big)
                && !canSendWitnesses(context.shuffle, big));
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(!keys.isEmpty());
    keys.removeIf(key -> key.canMatch() && !askedFor && key.rows(1 - big) > MOST_MATCHES);
    Refusal.TOO_MANY_MATCHES.unless(!keys.isEmpty());
    // The rows of two keys would be mixed, and compress worse.
    return context.shuffle.writes().compressByOrder() ? keys.subList(0, 1) : keys;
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
            .allMatch(sink -> input.repeatability(sink) == Determinism.SEQUENCE);
  }

  private static long maxBytes(RuleContext context) {
    return Math.min(context.limits.maxBroadcastBytes, HiveSettings.containerBytes(context.conf) / 8);
  }

  /** A low estimate of what one scan task writes: its split's hot rows, in the shuffled columns. */
  private static double leastFileBytes(RuleContext context, BypassShape shape, double hotRows) {
    ShuffleInput big = shape.sides.big;
    double scannedRows = context.skew.census().rows(big.position());
    double columns = 1;
    for (ScanProgram program : big.programs()) {
      scannedRows = Math.max(scannedRows, program.scan().estimatedRows());
      columns = Math.max(columns, program.scan().columns().size());
    }
    double part =
        hotRows / scannedRows * HiveCompat.valueColumns(shape.big.sinkDesc()).size() / columns;
    return Math.min(
        new TezSettings(context.conf).leastSplitBytes() * part / MOST_SHRINKING,
        hotRows * context.shuffle.writes().leastBytesOfARow(big));
  }

  private static double rowsOf(List<HotKey> keys, int input) {
    return keys.stream().mapToDouble(key -> key.rows(input)).sum();
  }

  private static List<Edit> edits(RuleContext context, BypassShape shape, int[] hashes)
      throws HiveException, IOException {
    String hotKeys = Words.count(hashes.length, "key");
    HotKeyJoin hotJoin = hotJoin(context, shape, hashes[0]);
    HotRowBypass.Desc bypass = new HotRowBypass.Desc(hashes);
    bypass.explain(hotKeys + " handed to the Hot Key Join");
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(context.shuffle, context.skew.reducers(), context.conf));
    edits.add(new BranchOff(shape.big, hotJoin));
    edits.add(
        new TapSink(shape.big.operator(), new HotRowBypass(shape.big.operator(), bypass, hotJoin)));
    if (shape.broadcasts) {
      Operator<?> sink = shape.dimension.operator();
      HotRowBroadcast.Desc broadcast =
          new HotRowBroadcast.Desc(hashes, context.shuffle.keyFormat(), maxBytes(context));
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
      edits.add(new UniteInputs(shape.graph, context.shuffle.node().work(), shape.big.work(), next));
    }
    return edits;
  }

  private static HotKeyJoin hotJoin(RuleContext context, BypassShape shape, int hottestHash)
      throws HiveException, IOException {
    HotKeyJoinDesc desc = new HotKeyJoinDesc();
    desc.broadcastFrom = shape.broadcasts ? shape.dimension.work().getName() : null;
    desc.maxBytes = maxBytes(context);
    desc.hottestHash = hottestHash;
    desc.sendsWitnesses = !context.shuffle.consumer().maySpread(shape.sides.big.position());

    boolean writesFiles =
        context.shuffle.consumer().tail().stream()
            .anyMatch(operator -> operator.getConf() instanceof FileSinkDesc);
    desc.taskIndexOffset =
        !writesFiles
            ? 0
            : context.isDoubtful ? SplitAtRunTime.mostTasks(context, context.skew.reducers()) : context.skew.reducers();
    desc.explain(shape.sides.kind().word() + " join of the hot keys, with no shuffle");
    HotKeyJoin hotJoin = new HotKeyJoin(context.shuffle.node().operator(), desc);
    JoinTail.besideHives(hotJoin, shape.sides, context.conf);
    if (desc.isVectorized() && !desc.testsConditions) {
      desc.shortcut = Shortcut.around(shape.big.operator()).orElse(null);
    }
    return hotJoin;
  }
}
