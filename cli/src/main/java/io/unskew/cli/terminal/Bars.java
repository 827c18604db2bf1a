package io.unskew.cli.terminal;

/** Horizontal bars of block characters. */
public final class Bars {
  private static final String EIGHTHS = "▏▎▍▌▋▊▉";

  private Bars() {}

  /**
   * A bar for {@code value}, padded to the {@code width} columns that {@code full} would fill. Any
   * value above zero leaves a mark.
   */
  public static String bar(double value, double full, int width) {
    int eighths =
        value <= 0 ? 0 : (int) Math.max(1, Math.round(8 * width * Math.min(1, value / full)));
    String bar =
        "█".repeat(eighths / 8) + (eighths % 8 == 0 ? "" : EIGHTHS.charAt(eighths % 8 - 1));
    return bar + " ".repeat(width - bar.length());
  }
}
