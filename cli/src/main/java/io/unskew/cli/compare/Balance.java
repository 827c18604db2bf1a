package io.unskew.cli.compare;

import io.unskew.cli.report.Loads;

/** What became of a query's stragglers, by the measured loads of all its large vertices. */
public enum Balance {
  UNKNOWN(
      false,
      "No reducer loads: the query has no shuffle on Tez, or the server's operation log is off."),
  EVEN(true, "No large vertex has a straggler, with or without Unskew."),
  CURED(true, "Cured: with Unskew, no large vertex has a straggler."),
  HELPED(false, "Helped: the worst straggler has fewer rows with Unskew, but one remains."),
  SKEWED(false, "Still skewed: Unskew does not relieve the worst straggler.");

  private static final double WORTHWHILE = 0.9;

  final boolean good;
  final String sentence;

  Balance(boolean good, String sentence) {
    this.good = good;
    this.sentence = sentence;
  }

  /** A vertex is large if a reducer of it gets {@code largeRows}. */
  static Balance of(Run without, Run with, long largeRows) {
    if (without.joins().isEmpty() || with.joins().isEmpty()) {
      return UNKNOWN;
    }
    long before = worstStraggler(without, largeRows);
    long after = worstStraggler(with, largeRows);
    if (after == 0) {
      return before == 0 ? EVEN : CURED;
    }
    return after <= WORTHWHILE * before ? HELPED : SKEWED;
  }

  /** Its rows; 0 if there is none. A lone reducer is one if its rows would fill two. */
  private static long worstStraggler(Run run, long largeRows) {
    return run.joins().stream()
        .map(ReducerLoads::rows)
        .filter(
            rows ->
                rows.values().size() == 1
                    ? rows.max() >= 2 * largeRows
                    : rows.max() >= largeRows && rows.imbalance() > Loads.UNEVEN)
        .mapToLong(Loads::max)
        .max()
        .orElse(0);
  }
}
