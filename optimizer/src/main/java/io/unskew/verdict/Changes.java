package io.unskew.verdict;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** All that the chosen plan does otherwise than Hive's. */
public final class Changes {
  /** False in advise mode. */
  public final boolean applied;

  public final List<Rewrite> rewrites;

  /** The one of them that was put in place without evidence of skew. */
  public final Optional<Rewrite> precaution;

  /** What a user may notice beside the loads, such as "16 reducers instead of 2". */
  public final List<String> effects;

  /** What the limit on the dynamic partitions of one task is raised to. */
  public final OptionalInt partitionLimit;

  public Changes(
      boolean applied,
      List<Rewrite> rewrites,
      Optional<Rewrite> precaution,
      List<String> effects,
      OptionalInt partitionLimit) {
    this.applied = applied;
    this.rewrites = Collections.unmodifiableList(new ArrayList<>(rewrites));
    this.precaution = precaution;
    this.effects = Collections.unmodifiableList(new ArrayList<>(effects));
    this.partitionLimit = partitionLimit;
  }
}
