package io.unskew.driver;

import io.unskew.balance.KeyCensus;
import io.unskew.balance.LoadEstimate;
import io.unskew.evidence.RowWidths;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.Aggregation;
import io.unskew.plan.Reducers;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Writes;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.Stitching;
import org.apache.hadoop.hive.conf.HiveConf;

/** Predicts how many reducers Hive would run for a shuffle, and how many it may get instead. */
public final class ReducerCount {
  private final int planned;
  private final int fewest;
  private final int most;

  public ReducerCount(
      Shuffle shuffle, Reducers reducers, KeyCensus census, RowWidths widths, QueryContext query) {
    HiveConf conf = query.conf;
    double wanted =
        shuffle.inputs().stream()
                .mapToDouble(input -> census.rows(input.position()) * widths.of(input))
                .sum()
            / HiveSettings.bytesPerReducer(conf);
    planned = afterMerging(reducers, wanted);
    // An aggregation's added reducers write no files, and one without a key has one reducer
    // whatever its user says.
    boolean aggregates = shuffle.consumer() instanceof Aggregation;
    int asIfKeyed =
        (int)
            (reducers.isFixedByUser()
                ? HiveSettings.fixedReducers(conf)
                : Math.min(HiveSettings.maxReducers(conf), Math.ceil(wanted)));
    // The one reducer of an ORDER BY is a straggler beside any other number of them.
    fewest =
        shuffle.isTotalOrder()
            ? Math.max(2, asIfKeyed)
            : aggregates && !shuffle.hasAKey() ? Math.max(planned, asIfKeyed) : planned;
    boolean mayRaise =
        !reducers.isFixedByUser()
            && !shuffle.hasFloatingKey()
            && !(shuffle.stage().graph().isPresent() && WorkloadTriggers.mayCountTasks())
            && (reducers.most() > 1 || !shuffle.hasAKey() || shuffle.repeatsKeys());
    double withoutSmallFiles =
        Math.min(
            HiveSettings.maxReducers(conf),
            aggregates || new Stitching(shuffle, query).servesSmallFiles()
                ? Integer.MAX_VALUE
                : mostFiles(shuffle, census, conf));
    most = mayRaise ? Math.max(fewest, (int) withoutSmallFiles) : fewest;
  }

  /** How many reducers can each write a file that is not small. */
  private static double mostFiles(Shuffle shuffle, KeyCensus census, HiveConf conf) {
    Writes writes = shuffle.writes();
    if (!writes.leaveFilesForEachTask()) {
      return Integer.MAX_VALUE;
    }
    int largest = census.largestInput();
    double bytes = census.rows(largest) * writes.leastBytesOfARow(shuffle.inputs().get(largest));
    for (ShuffleInput other : shuffle.inputs()) {
      double scanned =
          other.programs().stream().mapToDouble(program -> program.scan().estimatedRows()).sum();
      // The rows that a dimension's filter drops are matches that are never written.
      bytes *=
          other.position() == largest
              ? 1
              : Math.min(1, census.rows(other.position()) / Math.max(1, scanned));
    }
    return writes.dynamicPartitions().isEmpty() && !writes.mayGetFewRows()
        ? bytes / Math.max(1, HiveSettings.smallFileBytes(conf))
        : 1;
  }

  /** Tez merges equal numbers of neighbouring partitions, until each has about the wanted size. */
  static int afterMerging(Reducers reducers, double wanted) {
    return (int)
        Math.ceil(
            (double) reducers.most()
                / LoadEstimate.mergedByTez(reducers.most(), reducers.fewest(), wanted));
  }

  public int planned() {
    return planned;
  }

  public int most() {
    return most;
  }

  public int fewest() {
    return fewest;
  }
}
