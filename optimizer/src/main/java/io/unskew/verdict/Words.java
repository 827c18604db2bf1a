package io.unskew.verdict;

import java.util.Locale;

/** Figures as the reports write them. */
public final class Words {
  private Words() {}

  public static String count(long whole, String noun) {
    return String.format(Locale.ROOT, "%,d %s%s", whole, noun, whole == 1 ? "" : "s");
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, share < 0.1 ? "%.1f%%" : "%.0f%%", 100 * share);
  }

  public static String times(double ratio) {
    return String.format(Locale.ROOT, "%.2fx", ratio);
  }
}
