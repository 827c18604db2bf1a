package io.unskew.remedy.split;

import static java.util.Collections.emptyList;

import io.unskew.balance.SplitConstraints;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.hive.TezSettings;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.Join;
import io.unskew.plan.Reducers;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Write;
import io.unskew.plan.Writes;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Pass;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.split.task.Lanes;
import io.unskew.remedy.split.task.PartitionCounter;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/**
 * Watches a shuffle. As a rule it needs no evidence; as a pass it backs up a join's remedy whose
 * evidence may be far off.
 */
public final class SplitAtRunTime implements Rule, Pass {

  /** A transactional table's bucket id holds the task's number, in twelve bits. */
  private static final int MOST_TASKS = 4096;

  /**
   * An input that may differ in a rerun is kept whole in the scratch folder, which pays only if it
   * is much the smaller one.
   */
  private static final double MOST_KEPT_PART = 0.25;

  /** As they are shuffled, which is about twice what they take in a compressed table. */
  private static final double BYTES_THAT_A_PART_MAY_REPEAT = 2_000_000;

  @Override
  public Rewrite name() {
    return Rewrite.SPLIT;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin() || shuffle.consumer() instanceof Write;
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    SplitConstraints constraints = constraintsFor(context);
    ReduceWork work = (ReduceWork) context.shuffle.node().mainWork();
    TezSettings tez = new TezSettings(context.conf);
    boolean hiveMerges = work.isAutoReduceParallelism();
    constraints.partitions = TezGraph.partitionsOf(work);
    constraints.fewestTasks =
        hiveMerges
            ? work.getMinReduceTasks()
            : tez.mergesPartitions() ? tez.fewestMergedTasks() : constraints.partitions;
    constraints.bytesOfATask =
        hiveMerges ? HiveSettings.bytesPerReducer(context.conf) : tez.bytesOfAMergedTask();

    Refusal.ONE_REDUCER.unless(
        constraints.partitions > 1 || (constraints.partitions == 1 && constraints.mayAddReducers));
    if (context.shuffle.isJoin()) {
      constraints.partitionLimit = context.partitionLimit();
    }
    return watch(
        context, constraints, context.planWith(new Estimate(emptyList(), context.skew.before())));
  }

  @Override
  public void checkWorth(ShufflePlan plan, RuleContext context) throws Refused {
    Refusal.SMALL_FILES.unless(
        context.shuffle.isJoin()
            || plan.stitch().isPresent()
            || !context.shuffle.writes().mayGetFewRows());
  }

  @Override
  public boolean appliesTo(ShufflePlan plan, RuleContext context) {
    return context.isDoubtful && plan.shuffle.isJoin() && !plan.manager().isPresent();
  }

  /** The remedy has pinned its reducers, and they are never merged. */
  @Override
  public ShufflePlan apply(ShufflePlan remedy, RuleContext context) throws Refused {
    SplitConstraints constraints = constraintsFor(context);
    constraints.partitions = remedy.partitions();
    constraints.fewestTasks = constraints.partitions;
    constraints.mostMergedKeys = 0;
    return watch(context, constraints, remedy);
  }

  private static SplitConstraints constraintsFor(RuleContext context) throws Refused {
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    SplitConstraints constraints = new SplitConstraints();
    constraints.minRows = context.limits.minRows;
    constraints.maxCopies = context.limits.maxCopies;
    constraints.mayAddReducers = !Reducers.isFixedIn(context.conf);
    if (context.shuffle.isJoin()) {
      describeJoin(context, constraints);
    } else {
      describeWrite(context, constraints);
    }
    constraints.leastPartRows =
        context.shuffle.isJoin() || !(constraints.keepsHivesFiles || context.stitchesSmallFiles())
            ? PartSize.leastRows(context)
            : PartSize.worthAWriter(context);
    return constraints;
  }

  private static void describeJoin(RuleContext context, SplitConstraints constraints)
      throws Refused {
    Shuffle join = context.shuffle;

    for (ShuffleInput input : join.inputs()) {
      if (!join.consumer().maySpread(input.position())) {
        constraints.wholeInputs.put(input.position(), Refusal.HOT_SIDE_STAYS_TOGETHER);
      } else {
        obstacleToCopies(context, input)
            .ifPresent(why -> constraints.wholeInputs.put(input.position(), why));
      }
    }
    for (ShuffleInput input : join.inputs()) {
      if (!input.repeatsRows()
          && join.inputs().stream()
              .anyMatch(
                  other ->
                      !other.equals(input)
                          && !constraints.wholeInputs.containsKey(other.position()))) {
        constraints.savedInputs.add(input.position());
      }
    }
    if (constraints.wholeInputs.size() == join.inputs().size()) {
      throw new Refused(Collections.max(constraints.wholeInputs.values()));
    }
    constraints.multiplies = join.consumer().multiplies();
    Writes writes = join.writes();
    // Such keys may be equal in different partitions, so they can have no new neighbours, and none
    // of the lanes that keep a table small.
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        !join.hasFloatingKey() || !writes.compressByOrder(), "a floating-point number");
    constraints.mostMergedKeys = join.hasFloatingKey() ? 0 : SplitConstraints.ANY_NUMBER;
    if (writes.leaveFilesForEachTask()) {
      if (writes.compressByOrder()) {
        constraints.mostRepeatedBytes = BYTES_THAT_A_PART_MAY_REPEAT;
      }
      boolean sizeOfFilesIsKnown =
          !writes.mayGetFewRows()
              && !dropsUnknownRows(join)
              && writes.dynamicPartitions().isEmpty();
      constraints.rowsOfAFile =
          context.stitchesSmallFiles()
              ? 0
              : sizeOfFilesIsKnown ? PartSize.rowsOfAFile(context) : Double.MAX_VALUE;
    }
  }

  /** The counts do not tell how many rows find no match in a filtered dimension. */
  private static boolean dropsUnknownRows(Shuffle join) {
    return Join.of(join).desc().isNoOuterJoin()
        && join.inputs().stream()
            .sorted(Comparator.comparingDouble(ShuffleInput::scannedRows))
            .limit(join.inputs().size() - 1L)
            .anyMatch(ShuffleInput::isFiltered);
  }

  private static Optional<Refusal> obstacleToCopies(RuleContext context, ShuffleInput cut) {
    double all = context.shuffle.inputs().stream().mapToDouble(ShuffleInput::scannedRows).sum();
    boolean othersAreSmall =
        context.shuffle.inputs().stream()
            .filter(other -> !other.equals(cut) && !other.repeatsRows())
            .allMatch(
                other -> other.scannedRows() > 0 && other.scannedRows() <= MOST_KEPT_PART * all);
    return othersAreSmall
        ? context.savedRows().obstacleToSpreading(cut.position(), ShuffleInput::scannedRows)
        : Optional.of(Refusal.COPIES_MAY_DIFFER);
  }

  private static void describeWrite(RuleContext context, SplitConstraints constraints) {
    Shuffle write = context.shuffle;
    if (new Stitching(write, context.query).mustKeepHivesFiles()) {
      constraints.keepsHivesFiles = true;
      constraints.mostMergedKeys = 0;
      // The files keep their number, whoever has fixed it.
      constraints.mayAddReducers = true;
      return;
    }
    boolean hivesOwn = Write.of(write).isHivesOwn(context.query.properties);
    constraints.cutsOnlySingleKeys = !write.writes().dynamicPartitions().isEmpty();
    // Half of Hive's limit for a task, since two partitions that share a hash count as one key.
    constraints.mostMergedKeys =
        write.writes().dynamicPartitions().stream()
            .mapToInt(partitions -> hivesOwn ? partitions.getMaxPartitionsPerNode() / 2 : 0)
            .min()
            .orElse(SplitConstraints.ANY_NUMBER);
  }

  private static ShufflePlan watch(
      RuleContext context, SplitConstraints constraints, ShufflePlan first) {
    Shuffle shuffle = context.shuffle;
    constraints.mostTasks =
        WorkloadTriggers.mayCountTasks()
            ? constraints.partitions
            : Math.max(
                constraints.partitions,
                Math.min(MOST_TASKS, HiveSettings.maxReducers(context.conf)));
    Lanes lanes = LaneCount.lanesFor(context, constraints);
    constraints.lanes = lanes.ofAPartition;
    List<Tap> taps = new ArrayList<>();
    for (int saved : constraints.savedInputs) {
      taps.addAll(
          Tap.onEach(
              shuffle.inputs().get(saved).sinks(),
              sink -> new ReplayLog(context.query.scratch, null, context.limits.maxSavedBytes)));
    }
    String defaultPartition =
        shuffle.isJoin() ? null : HiveSettings.defaultPartitionName(context.conf);
    taps.addAll(
        Tap.onEach(
            shuffle.sinks(),
            sink -> new PartitionCounter(lanes, shuffle.keyFormat(), defaultPartition)));
    return first.tapping(taps).managedBy(new Watch(context, constraints));
  }
}
