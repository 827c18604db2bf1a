package io.unskew.rule;

import static java.util.stream.Collectors.toList;

import io.unskew.edit.RaisePartitionLimit;
import io.unskew.hive.HiveSettings;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/**
 * A reducer that takes over other reducers' keys also writes their partitions, so it could pass
 * Hive's limit for one task in a statement that Hive's own plan gets through.
 */
final class PartitionLimit {
  private PartitionLimit() {}

  /** {@code origins} is the most of Hive's reducers whose rows one task may now get. */
  static Proposal raisedFor(Proposal proposal, int origins, Case at) {
    List<DynamicPartitionCtx> writes = at.shuffle.writes().dynamicPartitions();
    long now =
        writes.stream().mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode).max().orElse(0);
    int needed = (int) Math.min(HiveSettings.maxDynamicPartitions(at.conf), now * origins);
    if (needed <= now) {
      return proposal;
    }
    return proposal
        .followedBy(
            () ->
                writes.stream()
                    .map(each -> new RaisePartitionLimit(each, needed))
                    .collect(toList()))
        .with(proposal.caveats.withPartitionLimit(needed));
  }
}
