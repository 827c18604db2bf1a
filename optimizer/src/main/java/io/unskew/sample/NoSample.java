package io.unskew.sample;

import java.io.IOException;

/** A feed cannot be sampled, for a reason that is no fault. */
public final class NoSample extends IOException {
  private static final long serialVersionUID = 1L;

  private final String reason;

  NoSample(String reason) {
    super(reason);
    this.reason = reason;
  }

  static NoSample late() {
    return new NoSample("the deadline passed");
  }

  /** Completes "no sample, because". */
  public String reason() {
    return reason;
  }
}
