package io.unskew.hive;

import java.util.Arrays;
import java.util.Locale;
import org.apache.hadoop.hive.ql.plan.JoinCondDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/** What a join does with a row of one input, by whether the row has a match. */
public enum JoinKind {
  INNER,
  OUTER,
  SEMI,
  ANTI;

  /** {@code JoinDesc.ANTI_JOIN}, which Hive 3 lacks. */
  private static final int ANTI_JOIN = 6;

  /** For a join of two inputs, from the point of view of the one at {@code position}. */
  public static JoinKind of(JoinCondDesc condition, int position) {
    boolean left = condition.getLeft() == position;
    switch (condition.getType()) {
      case JoinDesc.LEFT_OUTER_JOIN:
        return left ? OUTER : INNER;
      case JoinDesc.RIGHT_OUTER_JOIN:
        return left ? INNER : OUTER;
      case JoinDesc.FULL_OUTER_JOIN:
        return OUTER;
      case JoinDesc.LEFT_SEMI_JOIN:
        return SEMI;
      case ANTI_JOIN:
        // The side that is only tested keeps none of its rows.
        return left ? ANTI : SEMI;
      default:
        return INNER;
    }
  }

  /** By the first condition in which the input takes part. */
  public static JoinKind seenFrom(JoinDesc join, int position) {
    return of(firstCondition(join, position), position);
  }

  public static JoinCondDesc firstCondition(JoinDesc join, int position) {
    return Arrays.stream(join.getConds())
        .filter(condition -> condition.getLeft() == position || condition.getRight() == position)
        .findFirst()
        .orElse(join.getConds()[0]);
  }

  public boolean keepsUnmatchedRows() {
    return this == OUTER || this == ANTI;
  }

  public boolean keepsMatchedRows() {
    return this != ANTI;
  }

  /** Otherwise only a key's first match counts. */
  public boolean emitsEachMatch() {
    return this == INNER || this == OUTER;
  }

  public String word() {
    return name().toLowerCase(Locale.ROOT);
  }

  /** How many output rows a row with this many matches becomes. */
  public int outputRows(int matches) {
    switch (this) {
      case OUTER:
        return Math.max(1, matches);
      case SEMI:
        return Math.min(1, matches);
      case ANTI:
        return matches == 0 ? 1 : 0;
      default:
        return matches;
    }
  }
}
