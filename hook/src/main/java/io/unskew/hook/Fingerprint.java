package io.unskew.hook;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A short name that all runs of a statement share, whatever their dates and other constants. It
 * gives none of them away.
 */
final class Fingerprint {
  private static final int LENGTH = 12;

  private static final Pattern VARYING =
      Pattern.compile(
          // Texts, comments, numbers, and the dates in names such as orders_20270101.
          "'(?:[^'\\\\]++|\\\\.)*+'|\"(?:[^\"\\\\]++|\\\\.)*+\"|--[^\\n]*+|/\\*.*?(?:\\*/|\\z)|\\b\\d++|\\d{4,}+(?:_\\d++)*+|[\\s`]++",
          Pattern.DOTALL);

  private Fingerprint() {}

  static String of(String sql) {
    String shape = VARYING.matcher(sql).replaceAll("").toLowerCase(Locale.ROOT);
    return UUID.nameUUIDFromBytes(shape.getBytes(UTF_8))
        .toString()
        .replace("-", "")
        .substring(0, LENGTH);
  }
}
