package io.unskew.rule;

import static java.util.Collections.emptyList;

import io.unskew.balance.CutRules;
import io.unskew.edit.Edit;
import io.unskew.edit.InsertOperator;
import io.unskew.edit.ManageVertex;
import io.unskew.edit.TapSink;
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
import io.unskew.plan.WriteGuards;
import io.unskew.plan.Writes;
import io.unskew.runtime.FirstVersion;
import io.unskew.runtime.split.CutNote;
import io.unskew.runtime.split.Lanes;
import io.unskew.runtime.split.Orders;
import io.unskew.runtime.split.PartitionAllowance;
import io.unskew.runtime.split.PartitionCounter;
import io.unskew.runtime.split.SplitManager;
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
  public Proposal propose(Case at) throws Refused {
    CutRules rules = rulesFor(at);
    ReduceWork work = (ReduceWork) at.shuffle.node().mainWork();
    TezSettings tez = new TezSettings(at.conf);
    boolean hiveMerges = work.isAutoReduceParallelism();
    rules.partitions = TezGraph.partitionsOf(work);
    rules.fewestTasks =
        hiveMerges
            ? work.getMinReduceTasks()
            : tez.mergesPartitions() ? tez.fewestMergedTasks() : rules.partitions;
    rules.bytesOfATask =
        hiveMerges ? HiveSettings.bytesPerReducer(at.conf) : tez.bytesOfAMergedTask();

    Refusal.ONE_REDUCER.unless(
        rules.partitions > 1 || (rules.partitions == 1 && rules.mayAddReducers));
    if (at.shuffle.isJoin()) {
      rules.partitionLimit = PartitionLimit.of(at);
    }
    return watch(at, rules, new Proposal(emptyList(), at.skew.before(), 0, ArrayList::new));
  }

  /** The remedy pins its reducers, and they are never merged: two copies of a row could meet. */
  public static Proposal after(Proposal remedy, Case at) throws Refused {
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(!remedy.caveats.reducersCooperate);
    CutRules rules = rulesFor(at);
    rules.partitions = remedy.loads.reducers();
    rules.fewestTasks = rules.partitions;
    rules.mostMergedKeys = 0;
    return watch(at, rules, remedy);
  }

  static int mostTasks(Case at, int partitions) {
    return Math.max(partitions, Math.min(MOST_TASKS, HiveSettings.maxReducers(at.conf)));
  }

  private static CutRules rulesFor(Case at) throws Refused {
    Refusal.SPLIT_OFF.unless(at.wishes.splits);
    Refusal.NEXT_VERTEX_CANNOT_WAIT.unless(at.graph().mayChangeItsTasks(at.shuffle.node().work()));
    Refusal.NO_JAR_IN_THE_MASTER.unless(new TezSettings(at.conf).masterCanLoad(SplitManager.class));
    CutRules rules = new CutRules();
    rules.minRows = at.limits.minRows;
    rules.maxCopies = at.limits.maxCopies;
    rules.mayAddReducers = !Reducers.isFixedIn(at.conf);
    if (at.shuffle.isJoin()) {
      describeJoin(at, rules);
    } else {
      describeWrite(at, rules);
    }
    PartSize parts = PartSize.inATaskOfItsOwn(at);
    rules.leastPartRows = parts.leastRows;
    rules.whyNoSmallerParts = parts.reason;
    return rules;
  }

  private static void describeJoin(Case at, CutRules rules) throws Refused {
    Shuffle join = at.shuffle;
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
        obstacleToCopies(at, input).ifPresent(why -> rules.wholeInputs.put(input.position(), why));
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
    rules.mostMergedKeys = join.hasFloatingKey() ? 0 : CutRules.ANY_NUMBER;
    if (writes.leaveFilesForEachTask()) {
      if (writes.compressByOrder()) {
        rules.mostRepeatedBytes = BYTES_THAT_A_PART_MAY_REPEAT;
      }
      boolean sizeOfFilesIsKnown =
          !writes.mayGetFewRows()
              && !dropsUnknownRows(join)
              && writes.dynamicPartitions().isEmpty();
      rules.rowsOfAFile = sizeOfFilesIsKnown ? PartSize.rowsOfAFile(at) : Double.MAX_VALUE;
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

  private static Optional<Refusal> obstacleToCopies(Case at, ShuffleInput cut) {
    double all = at.shuffle.inputs().stream().mapToDouble(ShuffleInput::scannedRows).sum();
    boolean othersAreSmall =
        at.shuffle.inputs().stream()
            .filter(other -> !other.equals(cut) && !other.repeatsRows())
            .allMatch(
                other -> other.scannedRows() > 0 && other.scannedRows() <= MOST_KEPT_PART * all);
    return othersAreSmall
        ? SavedRows.obstacleToSpreading(at, cut.position(), ShuffleInput::scannedRows)
        : Optional.of(Refusal.COPIES_MAY_DIFFER);
  }

  private static void describeWrite(Case at, CutRules rules) throws Refused {
    Shuffle write = at.shuffle;
    WriteGuards.check(write);
    boolean hivesOwn = WriteGuards.isHivesOwn(write, at.query);
    Refusal.USERS_DISTRIBUTION.unless(hivesOwn || at.wishes.splitsDistributeBy);
    Refusal.SMALL_FILES.unless(!write.writes().mayGetFewRows());
    rules.cutsOnlySingleKeys = !write.writes().dynamicPartitions().isEmpty();
    // Half of Hive's limit for a task, since two partitions that share a hash count as one key.
    rules.mostMergedKeys =
        write.writes().dynamicPartitions().stream()
            .mapToInt(partitions -> hivesOwn ? partitions.getMaxPartitionsPerNode() / 2 : 0)
            .min()
            .orElse(CutRules.ANY_NUMBER);
  }

  private static Proposal watch(Case at, CutRules rules, Proposal first) throws Refused {
    rules.mostTasks =
        WorkloadTriggers.mayCountTasks() ? rules.partitions : mostTasks(at, rules.partitions);
    Lanes lanes = LaneCount.lanesFor(at, rules);
    rules.lanes = lanes.ofAPartition;
    TezGraph graph = at.graph();
    return first.inLanes(() -> edits(at, graph, rules, lanes), lanes.count());
  }

  private static List<Edit> edits(Case at, TezGraph graph, CutRules rules, Lanes lanes)
      throws IOException {
    Shuffle shuffle = at.shuffle;
    List<Edit> edits = new ArrayList<>();
    for (ShuffleInput input : shuffle.inputs()) {

      for (PlanNode node : input.sinks()) {
        Operator<?> sink = node.operator();
        if (rules.savedInputs.contains(input.position())) {
          edits.add(
              new TapSink(
                  sink,
                  new FirstVersion(
                      sink, new FirstVersion.Desc(at.scratch, null, at.limits.maxSavedBytes))));
        }
        edits.add(
            new TapSink(
                sink,
                new PartitionCounter(
                    sink,
                    new PartitionCounter.Desc(
                        lanes,
                        shuffle.keyFormat(),
                        shuffle.isJoin() ? null : HiveSettings.defaultPartitionName(at.conf)))));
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
        CutNote.in(
            at.scratch, shuffle.stage().task().getId(), shuffle.stage().nameOf(shuffle.node()));
    for (Operator<?> operator : shuffle.consumer().tail()) {
      if (rules.partitionLimit.canBeRaised()
          && operator.getConf() instanceof FileSinkDesc
          && ((FileSinkDesc) operator.getConf()).getDynPartCtx() != null) {
        edits.add(InsertOperator.above(operator, new PartitionAllowance(operator, note)));
      }
    }
    Orders orders =
        new Orders(
            rules,
            sources,
            new TezSettings(at.conf).startsAllReducersAt(),
            note,
            HiveSettings.ofFileSystems(at.conf));
    edits.add(new ManageVertex(shuffle, lanes.count(), orders.manager()));
    return edits;
  }
}
