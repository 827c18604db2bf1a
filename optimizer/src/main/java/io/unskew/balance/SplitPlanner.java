package io.unskew.balance;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.unskew.verdict.Basis;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Split;
import io.unskew.verdict.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.IntToDoubleFunction;
import java.util.stream.IntStream;

/**
 * Decides from the source tasks' counts which task reads what.
 *
 * <pre>
 *   partition   0    1    2               3       Hive has a task for each partition.
 *   rows        ##   ##   ############    ##
 *   tasks       [0+1]     [2a][2b][2c]    [3]     2a reads the first third of the source tasks.
 * </pre>
 */
public final class SplitPlanner {
  /** Each size of a task that is tried is this part of the one before. */
  private static final double STEP = 0.95;

  private static final double FINEST_PART_OF_A_FAIR_SHARE = 0.2;

  /** A plan with fewer tasks is kept if it is within this multiple of the best. */
  private static final double GOOD_ENOUGH = 1.05;

  private final ShuffleStats stats;
  private final SplitConstraints constraints;
  private final int lanes;
  private final int[] sourceTasks;
  private final int lanesOfATask;
  private final LoadEstimate before;
  private final double fairShare;

  /** The tasks, and what is to be said of them. */
  public static final class Decision {
    public final List<TaskAssignment> shares;
    public final Split split;

    /** For each task, the one of Hive's plan that would have read its first lane. */
    public final int[] origins;

    public Decision(List<TaskAssignment> shares, Split split, int[] origins) {
      this.origins = origins;
      this.shares = shares;
      this.split = split;
    }
  }

  public SplitPlanner(ShuffleStats stats, SplitConstraints constraints) {
    this.stats = stats;
    this.constraints = constraints;
    this.lanes = constraints.partitions * constraints.lanes;
    this.sourceTasks = IntStream.range(0, stats.inputs()).map(stats::sourceTasks).toArray();
    this.lanesOfATask =
        constraints.lanes
            * LoadEstimate.mergedByTez(
                constraints.partitions,
                constraints.fewestTasks,
                stats.bytes() / constraints.bytesOfATask);
    this.before = underHive(stats::weight);
    int planned = before.reducers();
    this.fairShare =
        before.total()
            / Skew.reducersFor(
                stats.hottestKey(),
                before.total(),
                planned,
                constraints.mayAddReducers ? mostTasks() : planned,
                constraints.minRows);
  }

  private LoadEstimate underHive(IntToDoubleFunction ofLane) {
    double[] ofTasks = new double[(lanes + lanesOfATask - 1) / lanesOfATask];
    IntStream.range(0, lanes)
        .forEach(lane -> ofTasks[lane / lanesOfATask] += ofLane.applyAsDouble(lane));
    return new LoadEstimate(ofTasks);
  }

  private int mostTasks() {
    return (int)
        Math.max(
            before.reducers(),
            Math.min(
                constraints.mostTasks, underHive(stats::rows).total() / constraints.rowsOfAFile));
  }

  private boolean isHeavy(double weight) {
    return weight >= Math.max(1, constraints.minRows) && weight > Verdict.EVEN * fairShare;
  }

  public boolean isSkewed() {
    return isHeavy(before.fullest());
  }

  /** One task for each of Hive's partitions, or for as many as Tez would merge. */
  public static List<TaskAssignment> hivesShares(int lanes, int lanesOfATask, int[] sourceTasks) {
    List<TaskAssignment> shares = new ArrayList<>();
    for (int first = 0; first < lanes; first += lanesOfATask) {
      shares.add(TaskAssignment.whole(first, Math.min(lanesOfATask, lanes - first), sourceTasks));
    }
    return shares;
  }

  public Decision asHiveWould(Refusal why) {
    return decision(hivesShares(lanes, lanesOfATask, sourceTasks), Optional.of(why));
  }

  private Decision decision(List<TaskAssignment> shares, Optional<Refusal> why) {
    int heavy = (int) Arrays.stream(before.toArray()).filter(this::isHeavy).count();
    int origins =
        shares.stream()
            .mapToInt(
                share ->
                    (share.firstLane + share.lanes - 1) / lanesOfATask
                        - share.firstLane / lanesOfATask
                        + 1)
            .max()
            .orElse(1);
    return new Decision(
        shares,
        new Split(
            underHive(stats::rows).figures(Basis.MEASURED),
            heavy,
            why,
            constraints.partitionLimit.raisedFor(origins)),
        shares.stream().mapToInt(share -> share.firstLane / lanesOfATask).toArray());
  }

  public Decision decide() {
    if (!isSkewed()) {
      return asHiveWould(before.imbalance() > Verdict.EVEN ? Refusal.SMALL : Refusal.EVEN);
    }
    Map<Integer, HeavyLane> heavy = heavyLanes();
    List<Plan> plans = new ArrayList<>();
    boolean copiesTooMany = false;
    for (double target = before.fullest();
        target > FINEST_PART_OF_A_FAIR_SHARE * fairShare;
        target *= STEP) {
      Plan plan = new Plan(heavy, target);
      if (plan.shares.size() > mostTasks() || plan.copies > constraints.maxCopies) {
        copiesTooMany = plan.copies > constraints.maxCopies;
        break;
      }
      if (plan.fullest <= Verdict.WORTHWHILE * before.fullest()) {
        plans.add(plan);
      }
    }
    double best = plans.stream().mapToDouble(Plan::unevenness).min().orElse(0);
    Refusal limit =
        copiesTooMany
            ? Refusal.TOO_MANY_COPIES
            : constraints.leastPartRows + constraints.rowsOfAFile > 0
                ? Refusal.SMALL_FILES
                : Refusal.NO_GAIN;
    return plans.stream()
        .filter(plan -> plan.unevenness() <= GOOD_ENOUGH * best)
        .findFirst()
        .map(plan -> decision(plan.shares, Optional.empty()))
        .orElseGet(
            () ->
                asHiveWould(
                    heavy.keySet().stream()
                        .max(Comparator.comparingDouble(stats::weight))
                        .map(heavy::get)
                        .flatMap(HeavyLane::obstacle)
                        .orElse(limit)));
  }

  private Map<Integer, HeavyLane> heavyLanes() {
    List<Integer> heavy =
        IntStream.range(0, lanes)
            .filter(lane -> stats.weight(lane) > fairShare)
            .boxed()
            .collect(toList());
    List<Map<Integer, float[]>> running =
        IntStream.range(0, stats.inputs())
            .mapToObj(input -> stats.runningWeights(input, heavy))
            .collect(toList());
    return heavy.stream()
        .collect(
            toMap(
                lane -> lane,
                lane ->
                    new HeavyLane(
                        lane,
                        stats,
                        constraints,
                        running.stream()
                            .map(ofInput -> ofInput.get(lane))
                            .toArray(float[][]::new))));
  }

  /** Cuts the heavy lanes and gathers the others, into tasks of about one size. */
  private final class Plan {
    final List<TaskAssignment> shares = new ArrayList<>();
    double fullest;
    double copies;

    // The lanes that are being gathered.
    private int first;
    private double gathered;
    private long keys;

    Plan(Map<Integer, HeavyLane> heavy, double target) {
      for (int lane = 0; lane < lanes; lane++) {
        HeavyLane toCut = heavy.get(lane);
        List<HeavyLane.Cell> cells = toCut == null ? emptyList() : toCut.cut(target);
        if (cells.size() > 1) {
          endTaskBefore(lane);
          first = lane + 1;
          copies -= stats.rows(lane);
          for (HeavyLane.Cell cell : cells) {
            add(cell.share, cell.weight);
            copies += cell.rows;
          }
        } else {
          gather(lane, target);
        }
      }
      endTaskBefore(lanes);
    }

    private void gather(int lane, double target) {
      double weight = stats.weight(lane);
      long ofLane = weight == 0 ? 0 : stats.hasOneKey(lane) ? 1 : SplitConstraints.ANY_NUMBER;
      boolean together = lane / lanesOfATask == first / lanesOfATask;
      boolean mayJoin =
          together
              || constraints.mostMergedKeys == SplitConstraints.ANY_NUMBER
              || (constraints.mostMergedKeys > 0 && keys + ofLane <= constraints.mostMergedKeys);
      boolean overflows = gathered > 0 && weight > 0 && gathered + weight > target;
      if (!mayJoin || (overflows && (!together || constraints.mostMergedKeys > 0))) {
        endTaskBefore(lane);
      }
      gathered += weight;
      keys += ofLane;
    }

    private void endTaskBefore(int lane) {
      if (lane > first) {
        add(TaskAssignment.whole(first, lane - first, sourceTasks), gathered);
      }
      first = lane;
      gathered = 0;
      keys = 0;
    }

    private void add(TaskAssignment share, double weight) {
      shares.add(share);
      fullest = Math.max(fullest, weight);
    }

    /** The fullest task against a fair share, or against the mean if that is less. */
    double unevenness() {
      return fullest / Math.min(fairShare, (before.total() + copies) / shares.size());
    }
  }
}
