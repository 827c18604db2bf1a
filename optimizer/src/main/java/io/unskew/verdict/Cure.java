package io.unskew.verdict;

import java.util.Optional;

/** The remedy that evens a shuffle out, and the loads that it leaves. */
public final class Cure {
  public final Rewrite remedy;
  public final Load load;
  public final int warmKeys;

  /** Why no key could be divided, if the remedy only moves other keys out of the hot one's way. */
  public final Optional<Refusal> hotKeyStaysWhole;

  public Cure(Rewrite remedy, Load load, int warmKeys, Optional<Refusal> hotKeyStaysWhole) {
    this.remedy = remedy;
    this.load = load;
    this.warmKeys = warmKeys;
    this.hotKeyStaysWhole = hotKeyStaysWhole;
  }
}
