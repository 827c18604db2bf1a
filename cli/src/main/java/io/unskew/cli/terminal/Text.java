package io.unskew.cli.terminal;

import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/** Numbers and foreign text, as a person should see them. */
public final class Text {
  /** Control characters, line separators, and the marks that reverse the writing direction. */
  private static final Pattern UNPRINTABLE =
      Pattern.compile("[\\p{Cc}\\p{Zl}\\p{Zp}\\u202A-\\u202E\\u2066-\\u2069]");

  private static final List<String> BYTE_UNITS = List.of("B", "KB", "MB", "GB", "TB", "PB");

  private Text() {}

  /** Spells out the characters that a terminal would obey rather than show. */
  public static String printable(String text) {
    return UNPRINTABLE
        .matcher(text)
        .replaceAll(
            found -> String.format(Locale.ROOT, "\\\\u%04x", (int) found.group().charAt(0)));
  }

  public static String count(long count) {
    return String.format(Locale.ROOT, "%,d", count);
  }

  /** "1 file", "2 files". */
  public static String count(long count, String noun) {
    return count(count) + " " + noun + (count == 1 ? "" : "s");
  }

  public static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  public static String ratio(double ratio) {
    return String.format(Locale.ROOT, "%.2fx", ratio);
  }

  public static String seconds(long millis) {
    return String.format(Locale.ROOT, "%.2f s", millis / 1000.0);
  }

  public static String bytes(long bytes) {
    int unit = Math.min(BYTE_UNITS.size() - 1, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
    return String.format(
        Locale.ROOT,
        unit == 0 ? "%.0f %s" : "%.1f %s",
        bytes / Math.pow(1024, unit),
        BYTE_UNITS.get(unit));
  }
}
