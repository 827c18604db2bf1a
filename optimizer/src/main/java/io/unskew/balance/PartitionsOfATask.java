package io.unskew.balance;

import java.io.Serializable;
import java.util.OptionalInt;

/** Hive's limit on the dynamic partitions that one task writes. */
public final class PartitionsOfATask implements Serializable {
  private static final long serialVersionUID = 1L;

  public static final PartitionsOfATask NONE_WRITTEN = new PartitionsOfATask(0, 0);

  private final int limit;
  private final int ofTheStatement;

  public PartitionsOfATask(int limit, int ofTheStatement) {
    this.limit = limit;
    this.ofTheStatement = ofTheStatement;
  }

  /** For a task that gets the rows of so many of Hive's; empty if the limit can stay. */
  public OptionalInt raisedFor(int origins) {
    int needed = (int) Math.min(ofTheStatement, (long) limit * origins);
    return needed > limit ? OptionalInt.of(needed) : OptionalInt.empty();
  }

  public boolean canBeRaised() {
    return raisedFor(2).isPresent();
  }
}
