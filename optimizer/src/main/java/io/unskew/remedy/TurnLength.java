package io.unskew.remedy;

import io.unskew.balance.AdminLimits;
import io.unskew.balance.SaltLayout;

/**
 * How many neighbouring rows a salt keeps together. ORC stores a column that counts up or down,
 * such as an id, as differences, and the jump at the end of each turn costs such a column about 1
 * KB.
 */
public final class TurnLength {
  /** So many turns for each reducer cost no evenness, and little room in its file. */
  private static final double MANY_TURNS = 128;

  private static final double FEW_TURNS = 8;

  private TurnLength() {}

  /** Whether a reducer gets so few turns that its load cannot be foreseen. */
  public static boolean isCoarse(RuleContext context) {
    return FEW_TURNS * leastRows(context) > context.skew.fairShare();
  }

  public static double leastRows(RuleContext context) {
    return forAShareOf(context.skew.fairShare(), context.limits);
  }

  public static double forAShareOf(double rows, AdminLimits limits) {
    return Math.max(rows / MANY_TURNS, limits.scale() * SaltLayout.ROWS_OF_AN_AMPLE_TURN);
  }
}
