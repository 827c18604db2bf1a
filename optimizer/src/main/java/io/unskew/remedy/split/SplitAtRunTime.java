package io.unskew.remedy.split;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.PartitionLimit;
import io.unskew.remedy.Rule;
import io.unskew.rewrite.SavedRows;
import static java.util.Collections.emptyList;

import io.unskew.balance.SplitConstraints;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.InsertOperator;
import io.unskew.rewrite.lower.ManageVertex;
import io.unskew.rewrite.lower.TapSink;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.hive.TezSettings;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Reducers;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.rewrite.verify.WriteRequirements;
import io.unskew.plan.Writes;
import io.unskew.exec.replay.ReplayLog;
import io.unskew.remedy.split.task.SplitDecisionFile;
import io.unskew.remedy.split.task.Lanes;
import io.unskew.remedy.split.task.SplitManagerConfig;
import io.unskew.remedy.split.task.PartitionAllowance;
import io.unskew.remedy.split.task.PartitionCounter;
import io.unskew.remedy.split.task.SplitManager;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/**
 * Watches a shuffle whose keys no sample has seen, or that feeds a write. If a partition turns out
 * heavy, several tasks read it, each from some of the source tasks. A join's other side is then
 * read whole by each of them.
 *
 * <pre>
 *   source tasks   1 2 3 4 5 6              1 2   3 4   5 6       with the dimension's
 *                   \ \ | / / /      =&gt;      \ /   \ /   \ /       partition read three times
 *   reducers          heavy                 part  part  part
 * </pre>
 */
public final class SplitAtRunTime implements Rule {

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
  public Remedy remedy() {
    return Remedy.SPLIT;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin() || shuffle.consumer().purpose() == Purpose.WRITE;
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    SplitConstraints rules = rulesFor(context);
    ReduceWork work = (ReduceWork) context.shuffle.node().mainWork();
    TezSettings tez = new TezSettings(context.conf);
    boolean hiveMerges = work.isAutoReduceParallelism();
    rules.partitions = TezGraph.partitionsOf(work);
    rules.fewestTasks =
        hiveMerges
            ? work.getMinReduceTasks()
            : tez.mergesPartitions() ? tez.fewestMergedTasks() : rules.partitions;
    rules.bytesOfATask =
        hiveMerges ? HiveSettings.bytesPerReducer(context.conf) : tez.bytesOfAMergedTask();

    Refusal.ONE_REDUCER.unless(
        rules.partitions > 1 || (rules.partitions == 1 && rules.mayAddReducers));
    if (context.shuffle.isJoin()) {
      rules.partitionLimit = PartitionLimit.of(context);
    }
    return watch(context, rules, new Proposal(emptyList(), context.skew.before(), 0, ArrayList::new));
  }

  /** The remedy pins its reducers, and they are never merged: two copies of a row could meet. */
  public static Proposal after(Proposal remedy, RuleContext context) throws Refused {
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(!remedy.caveats.reducersCooperate);
    SplitConstraints rules = rulesFor(context);
    rules.partitions = remedy.loads.reducers();
    rules.fewestTasks = rules.partitions;
    rules.mostMergedKeys = 0;
    return watch(context, rules, remedy);
  }

  public static int mostTasks(RuleContext context, int partitions) {
    return Math.max(partitions, Math.min(MOST_TASKS, HiveSettings.maxReducers(context.conf)));
  }

  private static SplitConstraints rulesFor(RuleContext context) throws Refused {
    Refusal.SPLIT_OFF.unless(context.wishes.splits);
    Refusal.NEXT_VERTEX_CANNOT_WAIT.unless(context.graph().mayChangeItsTasks(context.shuffle.node().work()));
    Refusal.NO_JAR_IN_THE_MASTER.unless(new TezSettings(context.conf).masterCanLoad(SplitManager.class));
    SplitConstraints rules = new SplitConstraints();
    rules.minRows = context.limits.minRows;
    rules.maxCopies = context.limits.maxCopies;
    rules.mayAddReducers = !Reducers.isFixedIn(context.conf);
    if (context.shuffle.isJoin()) {
      describeJoin(context, rules);
    } else {
      describeWrite(context, rules);
    }
    PartSize parts = PartSize.inATaskOfItsOwn(context);
    rules.leastPartRows = parts.leastRows;
    rules.whyNoSmallerParts = parts.reason;
    return rules;
  }

  private static void describeJoin(RuleContext context, SplitConstraints rules) throws Refused {
    Shuffle join = context.shuffle;
    Refusal.GROUPING_FOLLOWS.unless(!join.consumer().tailNeedsKeysTogether());
    // Equal keys would meet only by luck, which lanes and merged partitions change.
    List<PlanNode> sinks = join.sinks();
    Refusal.HASHED_APART.unless(
        sinks.stream()
                .allMatch(
                    sink ->
                        sink.sinkDesc()
                            .getReducerTraits()
                            .contains(ReduceSinkDesc.ReducerTraits.UNIFORM))
            || sinks.stream()
                    .map(sink -> HiveCompat.hasTheNewerHash(sink.operator()))
                    .distinct()
                    .count()
                == 1);
    for (ShuffleInput input : join.inputs()) {
      if (!join.consumer().maySpread(input.position())) {
        rules.wholeInputs.put(input.position(), Refusal.HOT_SIDE_STAYS_TOGETHER);
      } else {
        obstacleToCopies(context, input).ifPresent(why -> rules.wholeInputs.put(input.position(), why));
      }
    }
    for (ShuffleInput input : join.inputs()) {
      if (!input.repeatsRows()
          && join.inputs().stream()
              .anyMatch(
                  other ->
                      !other.equals(input) && !rules.wholeInputs.containsKey(other.position()))) {
        rules.savedInputs.add(input.position());
      }
    }
    if (rules.wholeInputs.size() == join.inputs().size()) {
      throw new Refused(Collections.max(rules.wholeInputs.values()));
    }
    rules.multiplies = Join.of(join).multiplies();
    Writes writes = join.writes();
    // Such keys may be equal in different partitions, so they can have no lanes, and no new
    // neighbours.
    Refusal.KEYS_EQUAL_BY_VALUE.unless(!join.hasFloatingKey() || !writes.compressByOrder());
    rules.mostMergedKeys = join.hasFloatingKey() ? 0 : SplitConstraints.ANY_NUMBER;
    if (writes.leaveFilesForEachTask()) {
      if (writes.compressByOrder()) {
        rules.mostRepeatedBytes = BYTES_THAT_A_PART_MAY_REPEAT;
      }
      boolean sizeOfFilesIsKnown =
          !writes.mayGetFewRows()
              && !dropsUnknownRows(join)
              && writes.dynamicPartitions().isEmpty();
      rules.rowsOfAFile = sizeOfFilesIsKnown ? PartSize.rowsOfAFile(context) : Double.MAX_VALUE;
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
        ? SavedRows.obstacleToSpreading(context, cut.position(), ShuffleInput::scannedRows)
        : Optional.of(Refusal.COPIES_MAY_DIFFER);
  }

  private static void describeWrite(RuleContext context, SplitConstraints rules) throws Refused {
    Shuffle write = context.shuffle;
    WriteRequirements.check(write);
    boolean hivesOwn = WriteRequirements.isHivesOwn(write, context.query);
    Refusal.USERS_DISTRIBUTION.unless(hivesOwn || context.wishes.splitsDistributeBy);
    Refusal.SMALL_FILES.unless(!write.writes().mayGetFewRows());
    rules.cutsOnlySingleKeys = !write.writes().dynamicPartitions().isEmpty();
    // Half of Hive's limit for a task, since two partitions that share a hash count as one key.
    rules.mostMergedKeys =
        write.writes().dynamicPartitions().stream()
            .mapToInt(partitions -> hivesOwn ? partitions.getMaxPartitionsPerNode() / 2 : 0)
            .min()
            .orElse(SplitConstraints.ANY_NUMBER);
  }

  private static Proposal watch(RuleContext context, SplitConstraints rules, Proposal first) throws Refused {
    rules.mostTasks =
        WorkloadTriggers.mayCountTasks() ? rules.partitions : mostTasks(context, rules.partitions);
    Lanes lanes = LaneCount.lanesFor(context, rules);
    rules.lanes = lanes.ofAPartition;
    TezGraph graph = context.graph();
    return first.inLanes(() -> edits(context, graph, rules, lanes), lanes.count());
  }

  private static List<Edit> edits(RuleContext context, TezGraph graph, SplitConstraints rules, Lanes lanes)
      throws IOException {
    Shuffle shuffle = context.shuffle;
    List<Edit> edits = new ArrayList<>();
    for (ShuffleInput input : shuffle.inputs()) {

      for (PlanNode node : input.sinks()) {
        Operator<?> sink = node.operator();
        if (rules.savedInputs.contains(input.position())) {
          edits.add(
              new TapSink(
                  sink,
                  new ReplayLog(
                      sink, new ReplayLog.Desc(context.scratch, null, context.limits.maxSavedBytes))));
        }
        edits.add(
            new TapSink(
                sink,
                new PartitionCounter(
                    sink,
                    new PartitionCounter.Desc(
                        lanes,
                        shuffle.keyFormat(),
                        shuffle.isJoin() ? null : HiveSettings.defaultPartitionName(context.conf)))));
      }
    }
    String[][] sources =
        shuffle.inputs().stream()
            .map(
                input ->
                    input.sinks().stream()
                        .map(sink -> sink.work().getName())
                        .toArray(String[]::new))
            .toArray(String[][]::new);
    if (Arrays.stream(sources).mapToInt(input -> input.length).sum()
        != graph.verticesThatShuffleTo(shuffle.node().work())) {
      throw new IllegalStateException(
          "An edge of " + shuffle.node().work().getName() + " has no sink, or two");
    }
    Path note =
        SplitDecisionFile.in(
            context.scratch, shuffle.stage().task().getId(), shuffle.stage().nameOf(shuffle.node()));
    for (Operator<?> operator : shuffle.consumer().tail()) {
      if (rules.partitionLimit.canBeRaised()
          && operator.getConf() instanceof FileSinkDesc
          && ((FileSinkDesc) operator.getConf()).getDynPartCtx() != null) {
        edits.add(InsertOperator.above(operator, new PartitionAllowance(operator, note)));
      }
    }
    SplitManagerConfig orders =
        new SplitManagerConfig(
            rules,
            sources,
            new TezSettings(context.conf).startsAllReducersAt(),
            note,
            HiveSettings.ofFileSystems(context.conf));
    edits.add(new ManageVertex(shuffle, lanes.count(), orders.manager()));
    return edits;
  }
}
