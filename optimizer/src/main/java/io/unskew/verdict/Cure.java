package io.unskew.verdict;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;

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

  public final Caveats caveats;

  public Cure(
      Remedy remedy,
      boolean applied,
      Load load,
      int warmKeys,
      Map<String, Refusal> passedOver,
      Optional<Refusal> noHashJoin,
      Caveats caveats) {
    this.remedy = remedy;
    this.applied = applied;
    this.load = load;
    this.warmKeys = warmKeys;
    this.passedOver = Collections.unmodifiableMap(new LinkedHashMap<>(passedOver));
    this.noHashJoin = noHashJoin;
    this.caveats = caveats;
  }
}
