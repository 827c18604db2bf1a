package io.unskew.rule;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.PartitionsOfATask;
import io.unskew.edit.RaisePartitionLimit;
import io.unskew.hive.HiveSettings;
import java.util.List;
import java.util.OptionalInt;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/**
 * A reducer that takes over other reducers' keys also writes their partitions, so it could pass
 * Hive's limit for one task in a statement that Hive's own plan gets through.
 */
final class PartitionLimit {
  private PartitionLimit() {}

  static PartitionsOfATask of(Case at) {
    return new PartitionsOfATask(
        at.shuffle.writes().dynamicPartitions().stream()
            .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
            .max()
            .orElse(0),
        HiveSettings.maxDynamicPartitions(at.conf));
  }

  /** {@code origins} is the most of Hive's reducers whose rows one task may now get. */
  static Proposal raisedFor(Proposal proposal, int origins, Case at) {
    OptionalInt raised = of(at).raisedFor(origins);
    if (!raised.isPresent()) {
      return proposal;
    }
    int needed = raised.getAsInt();
    List<DynamicPartitionCtx> writes = at.shuffle.writes().dynamicPartitions();
    return proposal
        .followedBy(
            () ->
                writes.stream()
                    .map(each -> new RaisePartitionLimit(each, needed))
                    .collect(toList()))
        .with(proposal.caveats.withPartitionLimit(needed));
  }
}
