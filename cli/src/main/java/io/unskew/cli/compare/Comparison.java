package io.unskew.cli.compare;

/** One query, without and with the hook. */
public record Comparison(int line, String statement, Rows rows, Run without, Run with) {
  /** How the rows of the two runs compare. */
  public enum Rows {
    IDENTICAL("The rows are identical."),
    IDENTICAL_AFTER_ROUNDING(
        "The rows are identical but for the last digits of floating-point numbers, which depend on the order of the terms of a sum."),
    NOT_REPEATABLE(
        "The rows cannot be compared: two runs without Unskew differ too. Look for rand(), uuid() or the current time."),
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
      return this == IDENTICAL || this == IDENTICAL_AFTER_ROUNDING;
    }
  }
}
