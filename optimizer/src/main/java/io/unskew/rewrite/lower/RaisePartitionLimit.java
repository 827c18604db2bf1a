package io.unskew.rewrite.lower;

import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;

/** Lets each task of a write open more dynamic partitions. */
public final class RaisePartitionLimit implements Edit {
  private final DynamicPartitionCtx partitions;
  private final int limit;

  public RaisePartitionLimit(DynamicPartitionCtx partitions, int limit) {
    this.partitions = partitions;
    this.limit = limit;
  }

  @Override
  public void apply() {
    partitions.setMaxPartitionsPerNode(Math.max(limit, partitions.getMaxPartitionsPerNode()));
  }
}
