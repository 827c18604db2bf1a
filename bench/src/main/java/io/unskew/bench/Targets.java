package io.unskew.bench;

import java.math.BigDecimal;

/** Measured figures beside their targets. */
final class Targets {
  private final MarkdownTable table = new MarkdownTable("figure", "measured", "target", "");

  void atMost(String figure, double measured, double target) {
    add(figure, measured, "at most ", target, measured <= target);
  }

  void atLeast(String figure, double measured, double target) {
    add(figure, measured, "at least ", target, measured >= target);
  }

  private void add(String figure, double measured, String bound, double target, boolean met) {
    if (!Double.isNaN(measured) && !Double.isNaN(target)) {
      table.add(
          figure,
          MarkdownTable.number(measured, 2),
          bound + BigDecimal.valueOf(target).stripTrailingZeros().toPlainString(),
          met ? "met" : "**missed**");
    }
  }

  @Override
  public String toString() {
    return table.toString();
  }
}
