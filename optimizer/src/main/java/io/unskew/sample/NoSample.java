package io.unskew.sample;

import java.io.IOException;

/** A feed cannot be sampled, for a reason that is no fault. */
public final class NoSample extends IOException {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final boolean tooLarge;

  NoSample(String reason) {
    this(reason, false);
  }

  private NoSample(String reason, boolean tooLarge) {
    super(reason);
    this.reason = reason;
    this.tooLarge = tooLarge;
  }

  /** For a table that would have to be read whole. */
  static NoSample tooLarge(String reason) {
    return new NoSample(reason, true);
  }

  static NoSample hiddenRows() {
    return new NoSample("a filter that may hide rows from this user cannot be evaluated");
  }

  static NoSample late() {
    return new NoSample("the deadline passed");
  }

  boolean isTooLarge() {
    return tooLarge;
  }

  /** Completes "no sample, because". */
  public String reason() {
    return reason;
  }
}
