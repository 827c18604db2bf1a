package io.unskew.verdict;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** The remedy that was chosen for a shuffle. */
public final class Cure {
  public final Remedy remedy;

  /** False in advise mode. */
  public final boolean applied;

  public final Load load;
  public final int warmKeys;

  /** The other remedies, by name. */
  public final Map<String, Refusal> passedOver;

  /** Why the reducers keep Hive's join; empty if they run a hash join. */
  public final Optional<Refusal> noHashJoin;

  /** What the limit on the dynamic partitions of one task was raised to. */
  public final OptionalInt partitionLimit;

  public Cure(
      Remedy remedy,
      boolean applied,
      Load load,
      int warmKeys,
      Map<String, Refusal> passedOver,
      Optional<Refusal> noHashJoin,
      OptionalInt partitionLimit) {
    this.remedy = remedy;
    this.applied = applied;
    this.load = load;
    this.warmKeys = warmKeys;
    this.passedOver = Collections.unmodifiableMap(new LinkedHashMap<>(passedOver));
    this.noHashJoin = noHashJoin;
    this.partitionLimit = partitionLimit;
  }
}
