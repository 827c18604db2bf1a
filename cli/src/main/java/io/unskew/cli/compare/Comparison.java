package io.unskew.cli.compare;

import java.util.List;

/**
 * One query, without and with the hook.
 *
 * @param differingColumns those whose values, taken by themselves, are not the same in both runs
 */
public record Comparison(
    String file,
    int line,
    String statement,
    Rows rows,
    List<String> differingColumns,
    Balance balance,
    Run without,
    Run with) {
  /** How the rows of the two runs compare. */
  public enum Rows {
    IDENTICAL("The rows are identical."),
    IDENTICAL_AFTER_ROUNDING(
        "The rows are identical but for the last digits of floating-point numbers, which depend on the order of the terms of a sum."),
    IDENTICAL_BUT_FOR_ORDER(
        "The rows are identical but for the order of the elements from collect_list or collect_set, which SQL leaves open."),
    NOT_REPEATABLE(
        "The rows cannot be compared: two runs without Unskew differ too. Look for rand() or uuid()."),
    DIFFERENT(
        "The rows differ. That is a fault, unless the query leaves Hive a choice: a LIMIT without a full ORDER BY, ties in a window's order, or the order within collect_list.");

    private final String sentence;

    Rows(String sentence) {
      this.sentence = sentence;
    }

    String sentence() {
      return sentence;
    }

    boolean same() {
      return this != NOT_REPEATABLE && this != DIFFERENT;
    }
  }
}
