package io.unskew.cli.audit;

import java.util.Locale;

/** What became of a shuffle in one run, from the best to the worst. */
public enum State {
  EVEN,
  UNKNOWN,
  CURED,
  HELPED,
  /** In advise mode. */
  WOULD_GAIN,
  SKEWED;

  boolean gains() {
    return this == CURED || this == HELPED || this == WOULD_GAIN;
  }

  String words() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
