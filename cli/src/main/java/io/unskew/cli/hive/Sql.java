package io.unskew.cli.hive;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.user.UserError;
import java.util.List;
import java.util.regex.Pattern;

/** Puts names and values into SQL so that they stay names and values. */
public final class Sql {
  /** Hive expands {@code ${...}} even inside quotes, and some clients split at any semicolon. */
  private static final Pattern SPECIAL =
      Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}'\\\\$;&&[\\x00-\\uffff]]");

  private Sql() {}

  public static String name(String identifier) {
    if (identifier.contains("${")) {
      throw new UserError("Hive would read the name " + identifier + " as a variable");
    }
    return "`" + identifier.replace("`", "``") + "`";
  }

  /** The names, with commas between them. */
  public static String names(List<String> identifiers) {
    return identifiers.stream().map(Sql::name).collect(joining(", "));
  }

  public static String string(String value) {
    return "'"
        + SPECIAL.matcher(value).replaceAll(c -> "\\\\u%04x".formatted((int) c.group().charAt(0)))
        + "'";
  }
}
