package io.unskew.remedy;

import static java.util.stream.Collectors.toList;

import io.unskew.decision.Layout;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.ShuffleJoin;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/**
 * Hive's limit on the dynamic partitions of one task. A reducer that takes over other reducers'
 * keys also writes their partitions, so a statement that Hive's plan gets through could fail.
 */
final class PartitionLimit {
  private final List<DynamicPartitionCtx> tooLow;
  private final int needed;

  PartitionLimit(ShuffleJoin join, Layout layout, HiveConf conf) {
    List<DynamicPartitionCtx> all = join.writes().dynamicPartitions();
    long ofATask =
        all.stream().mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode).max().orElse(0);
    int limit =
        (int) Math.min(HiveSettings.maxDynamicPartitions(conf), ofATask * layout.mostOrigins());
    this.needed = limit;
    this.tooLow =
        all.stream().filter(each -> each.getMaxPartitionsPerNode() < limit).collect(toList());
  }

  void raise() {
    tooLow.forEach(each -> each.setMaxPartitionsPerNode(needed));
  }

  Optional<String> describe() {
    return tooLow.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "hive.exec.max.dynamic.partitions.pernode is raised to "
                + needed
                + " for this join, since a reducer also writes the partitions of the keys that it takes over");
  }
}
