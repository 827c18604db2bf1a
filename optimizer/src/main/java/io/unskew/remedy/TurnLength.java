package io.unskew.remedy;

import io.unskew.balance.SaltLayout;

/**
 * How many neighbouring rows a salt must keep together. ORC stores a column that counts up or down,
 * such as an id, as differences, and the jump at the end of each turn widens a whole block of them.
 */
public final class TurnLength {
  /** A block has 512 values, and a jump makes each about 19 bits wider. */
  private static final double BYTES_OF_A_JUMP = 1200;

  /** Enough even for a table that has no other columns. */
  private static final double MOST_ROWS =
      BYTES_OF_A_JUMP / TableGrowth.ALLOWED_GROWTH / TableGrowth.BYTES_OF_A_COUNTER;

  /** With so many turns for each reducer, longer ones cost no evenness and need no evidence. */
  private static final double MANY_TURNS = 128;

  private static final double FEW_TURNS = 8;

  /** It is assumed, since a filter's other side is often too large to sample. */
  private static final double KEPT_BY_A_FILTER = 1.0 / 16;

  private TurnLength() {}

  /** Whether a reducer gets so few turns that its load cannot be foreseen. */
  public static boolean isCoarse(RuleContext context) {
    return FEW_TURNS * leastRows(context) > context.skew.fairShare();
  }

  public static double leastRows(RuleContext context) {
    double needed =
        context
            .growthOfTables()
            .mapToDouble(TurnLength::rowsFor)
            .max()
            .orElse(SaltLayout.ROWS_OF_AN_AMPLE_TURN);
    double free = Math.min(MOST_ROWS, context.skew.fairShare() / MANY_TURNS);
    return Math.max(free, context.limits.scale() * needed);
  }

  private static double rowsFor(TableGrowth table) {
    double written =
        Math.max(
            SaltLayout.ROWS_OF_AN_AMPLE_TURN, table.rowsThatPayForEachCounter(BYTES_OF_A_JUMP));
    return table.isThinned() ? written / KEPT_BY_A_FILTER : written;
  }
}
