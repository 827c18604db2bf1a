package io.unskew.rule;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.balance.CutRules;
import io.unskew.balance.Hashes;
import io.unskew.balance.HotKey;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.split.Lanes;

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

  static Lanes lanesFor(Case at, CutRules rules) {
    boolean helps = rules.cutsOnlySingleKeys || at.shuffle.writes().compressByOrder();
    // Until its manager has decided, the vertex has a task for each lane.
    if (!helps
        || WorkloadTriggers.mayCountTasks()
        || (rules.partitions == 1 && !at.shuffle.repeatsKeys())) {
      return new Lanes(rules.partitions, 1, new int[0]);
    }
    double enough =
        rules.cutsOnlySingleKeys ? rules.mostTasks : Math.min(rules.mostTasks, ENOUGH_FOR_A_JOIN);
    double paidFor =
        rowsOf(at) / at.sourceTasks() / Math.max(1, ROWS_THAT_PAY_FOR_A_FETCH * at.limits.scale());
    return new Lanes(
        rules.partitions,
        (int) Math.min(enough, paidFor) / rules.partitions,
        rules.cutsOnlySingleKeys && at.skew.isSkewed() ? keysWithOwnLanes(at, rules) : new int[0]);
  }

  /**
   * The largest in each partition. Such a lane costs one fetch, and only where the sample shows
   * skew.
   */
  private static int[] keysWithOwnLanes(Case at, CutRules rules) {
    int ofAPartition = Math.max(1, rules.mostTasks / rules.partitions - 1);
    return at.skew.keys().stream()
        .filter(key -> at.skew.isHot(key) && key.rows() >= rules.leastPartRows)
        .map(HotKey::hash)
        .distinct()
        .collect(groupingBy(hash -> Hashes.reducerOf(hash, rules.partitions)))
        .values()
        .stream()
        .flatMap(hashes -> hashes.stream().limit(ofAPartition))
        .mapToInt(Integer::intValue)
        .toArray();
  }

  /** Hive's estimate can be far too high after a join. */
  private static double rowsOf(Case at) {
    double scanned = at.shuffle.inputs().stream().mapToDouble(ShuffleInput::scannedRows).sum();
    return Math.min(at.skew.census().rows(), scanned);
  }
}
