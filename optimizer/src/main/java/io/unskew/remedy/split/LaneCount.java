package io.unskew.remedy.split;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.balance.Hashes;
import io.unskew.balance.HotKey;
import io.unskew.balance.SplitConstraints;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.split.task.Lanes;

/**
 * Decides how many lanes a watched shuffle gets. They keep other keys out of a heavy key's parts,
 * and so its table small. But each costs a fetch from every source task, even if nothing is split.
 */
final class LaneCount {
  /** A fetch takes about as long as a task needs for 3% of so many rows. */
  private static final double ROWS_THAT_PAY_FOR_A_FETCH = 10_000;

  /** So few of a join's keys are then cut with the hot one that their columns do not weigh. */
  private static final int ENOUGH_FOR_A_JOIN = 256;

  private LaneCount() {}

  static Lanes lanesFor(RuleContext context, SplitConstraints constraints) {
    boolean helps = constraints.cutsOnlySingleKeys || context.shuffle.writes().compressByOrder();
    // Until its manager has decided, the vertex has a task for each lane.
    if (!helps
        || constraints.keepsHivesFiles
        || WorkloadTriggers.mayCountTasks()
        || (constraints.partitions == 1 && !context.shuffle.repeatsKeys())) {
      return new Lanes(constraints.partitions, 1, new int[0]);
    }
    double enough =
        constraints.cutsOnlySingleKeys
            ? constraints.mostTasks
            : Math.min(constraints.mostTasks, ENOUGH_FOR_A_JOIN);
    double paidFor =
        rowsOf(context)
            / context.sourceTasks()
            / Math.max(1, ROWS_THAT_PAY_FOR_A_FETCH * context.limits.scale());
    return new Lanes(
        constraints.partitions,
        (int) Math.min(enough, paidFor) / constraints.partitions,
        constraints.cutsOnlySingleKeys && context.skew.isSkewed()
            ? keysWithOwnLanes(context, constraints)
            : new int[0]);
  }

  /**
   * The largest in each partition. Such a lane costs one fetch, and only where the sample shows
   * skew.
   */
  private static int[] keysWithOwnLanes(RuleContext context, SplitConstraints constraints) {
    int ofAPartition = Math.max(1, constraints.mostTasks / constraints.partitions - 1);
    return context.skew.keys().stream()
        .filter(key -> context.skew.isHot(key) && key.rows() >= constraints.leastPartRows)
        .map(HotKey::hash)
        .distinct()
        .collect(groupingBy(hash -> Hashes.reducerOf(hash, constraints.partitions)))
        .values()
        .stream()
        .flatMap(hashes -> hashes.stream().limit(ofAPartition))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Hive's estimate can be far too high after a join. */
  private static double rowsOf(RuleContext context) {
    double scanned = context.shuffle.inputs().stream().mapToDouble(ShuffleInput::scannedRows).sum();
    return Math.min(context.skew.census().rows(), scanned);
  }
}
