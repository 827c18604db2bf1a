package io.unskew.verdict;

import java.util.Optional;
import java.util.OptionalInt;

/** What the application master found when it counted a watched shuffle's rows. */
public final class Split {
  /** Under Hive's own routing. */
  public final Load before;

  public final int heavyPartitions;

  /** Empty if the heavy partitions were split. */
  public final Optional<Refusal> refusal;

  /** What the limit on the dynamic partitions of one task was raised to. */
  public final OptionalInt partitionLimit;

  public Split(
      Load before, int heavyPartitions, Optional<Refusal> refusal, OptionalInt partitionLimit) {
    this.partitionLimit = partitionLimit;
    this.before = before;
    this.heavyPartitions = heavyPartitions;
    this.refusal = refusal;
  }
}
