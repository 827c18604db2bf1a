package io.unskew.remedy;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.PartitionsOfATask;
import io.unskew.rewrite.lower.RaisePartitionLimit;
import io.unskew.hive.HiveSettings;
import java.util.List;
import java.util.OptionalInt;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/**
 * A reducer that takes over other reducers' keys also writes their partitions, so it could pass
 * Hive's limit for one task in a statement that Hive's own plan gets through.
 */
public final class PartitionLimit {
  private PartitionLimit() {}

  public static PartitionsOfATask of(RuleContext context) {
    return new PartitionsOfATask(
        context.shuffle.writes().dynamicPartitions().stream()
            .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
            .max()
            .orElse(0),
        HiveSettings.maxDynamicPartitions(context.conf));
  }

  /** {@code origins} is the most of Hive's reducers whose rows one task may now get. */
  public static Proposal raisedFor(Proposal proposal, int origins, RuleContext context) {
    OptionalInt raised = of(context).raisedFor(origins);
    if (!raised.isPresent()) {
      return proposal;
    }
    int needed = raised.getAsInt();
    List<DynamicPartitionCtx> writes = context.shuffle.writes().dynamicPartitions();
    return proposal
        .followedBy(
            () ->
                writes.stream()
                    .map(each -> new RaisePartitionLimit(each, needed))
                    .collect(toList()))
        .with(proposal.caveats.withPartitionLimit(needed));
  }
}
