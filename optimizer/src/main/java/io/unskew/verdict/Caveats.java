package io.unskew.verdict;

import java.util.Optional;
import java.util.OptionalInt;

/** What a user should know about a remedy, beside the loads that it is expected to leave. */
public final class Caveats {
  public static final Caveats NONE =
      new Caveats(false, Optional.empty(), OptionalInt.empty(), false);

  /** Whether the loads also depend on how the keys lie in the tasks, which nobody knows. */
  public final boolean loadsDependOnTasks;

  /** Why no key could be divided, if the remedy only moves other keys out of the hot one's way. */
  public final Optional<Refusal> hotKeyStaysWhole;

  /** What the limit on the dynamic partitions of one task is raised to. */
  public final OptionalInt partitionLimit;

  /** Whether its reducers count on each other, so that their number must stay as planned. */
  public final boolean reducersCooperate;

  public Caveats(
      boolean loadsDependOnTasks,
      Optional<Refusal> hotKeyStaysWhole,
      OptionalInt partitionLimit,
      boolean reducersCooperate) {
    this.reducersCooperate = reducersCooperate;
    this.loadsDependOnTasks = loadsDependOnTasks;
    this.hotKeyStaysWhole = hotKeyStaysWhole;
    this.partitionLimit = partitionLimit;
  }

  public Caveats withPartitionLimit(int limit) {
    return new Caveats(
        loadsDependOnTasks, hotKeyStaysWhole, OptionalInt.of(limit), reducersCooperate);
  }

  public static Caveats dependingOnTasks(boolean depends) {
    return new Caveats(depends, Optional.empty(), OptionalInt.empty(), false);
  }
}
