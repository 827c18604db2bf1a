package io.unskew.remedy;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.AdminLimits;
import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.PartitionsOfATask;
import io.unskew.balance.Skew;
import io.unskew.evidence.sample.FolderSizes;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.hive.TezSettings;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.SavedRows;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import java.io.IOException;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.MapWork;

/** A shuffle that is or may be skewed, and what a rule may use to cure it. */
public final class RuleContext {
  public final Shuffle shuffle;
  public final Skew skew;
  public final QueryContext query;
  public final HiveConf conf;
  public final AdminLimits limits;

  /** Whether the evidence may be far off, so that a remedy should be watched too. */
  public final boolean isDoubtful;

  public RuleContext(Shuffle shuffle, Skew skew, QueryContext query, boolean isDoubtful) {
    this.shuffle = shuffle;
    this.skew = skew;
    this.conf = query.conf;
    this.query = query;
    this.limits = query.limits;

    this.isDoubtful = isDoubtful;
  }

  /**
   * Whether the parts of a key may be of any size, since the files that turn out small can be
   * stitched.
   */
  public boolean stitchesSmallFiles() {
    return new Stitching(shuffle, query).servesSmallFiles();
  }

  /** A high estimate of the tasks that send it rows. Where nothing tells, each row has its own. */
  public double sourceTasks() {
    double tasks = 0;
    for (PlanNode sink : shuffle.sinks()) {
      if (sink.mainWork() instanceof MapWork) {
        try {
          FolderSizes.Size size =
              query.storage.sizes.sizeOf(
                  HiveCompat.aliasesByPath((MapWork) sink.mainWork()).keySet());
          tasks += new TezSettings(conf).scanTasks(size.files, size.bytes);
        } catch (HiveException | IOException unmeasured) {
          return skew.load();
        }
      } else {
        tasks += TezGraph.partitionsOf(sink.work());
      }
    }
    return tasks;
  }

  public boolean isOnTez() {
    return shuffle.stage().graph().isPresent();
  }

  public SavedRows savedRows() {
    return new SavedRows(shuffle, query);
  }

  /** Hive's own plan, which is expected to leave this after a rule has added its parts. */
  public ShufflePlan planWith(Estimate estimate) {
    return new ShufflePlan(shuffle, skew, estimate);
  }

  public List<HotKey> hotKeys() {
    return skew.keys().stream().filter(skew::isHot).collect(toList());
  }

  /** The loads of so many reducers from all keys but these. */
  public LoadEstimate loadsWithout(List<HotKey> keys, int reducers) {
    return skew.census().without(keys, reducers, IntUnaryOperator.identity());
  }

  /**
   * A reducer that takes over other reducers' keys also writes their partitions, so it could pass
   * Hive's limit for one task in a statement that Hive's own plan gets through.
   */
  public PartitionsOfATask partitionLimit() {
    return new PartitionsOfATask(
        shuffle.writes().dynamicPartitions().stream()
            .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
            .max()
            .orElse(0),
        HiveSettings.maxDynamicPartitions(conf));
  }
}
