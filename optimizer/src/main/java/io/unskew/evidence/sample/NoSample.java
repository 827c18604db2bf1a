package io.unskew.evidence.sample;

import io.unskew.verdict.Gap;
import io.unskew.verdict.Refusal;
import java.io.IOException;

/** A scan program cannot be sampled, for a reason that is no fault. */
public final class NoSample extends IOException {
  private static final long serialVersionUID = 1L;

  private final transient Gap gap;

  NoSample(Refusal cause) {
    this(Gap.of(cause));
  }

  NoSample(Gap gap) {
    super(gap.cause.refusal.name());
    this.gap = gap;
  }

  static NoSample late() {
    return new NoSample(Refusal.DEADLINE);
  }

  public Gap gap() {
    return gap;
  }
}
