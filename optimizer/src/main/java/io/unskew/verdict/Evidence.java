package io.unskew.verdict;

import java.util.Optional;

/** What one source contributed to the picture of an input's keys. */
public final class Evidence {
  public final Source source;

  /** How many keys a sample holds. */
  public final long rows;

  /** Why a sample is missing, or covers only a part of the input. */
  public final Optional<Gap> gap;

  public Evidence(Source source, long rows, Optional<Gap> gap) {
    this.source = source;
    this.rows = rows;
    this.gap = gap;
  }

  public static Evidence from(Source source) {
    return new Evidence(source, 0, Optional.empty());
  }

  /** From the cheapest to the one that has the last word. */
  public enum Source {
    PLAN,
    SKEWED_BY,
    COLUMN_STATISTICS,
    SAMPLE,
    NO_SAMPLE,
    HINT,
    HINTED_KEYS
  }
}
