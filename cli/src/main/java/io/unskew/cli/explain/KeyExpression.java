package io.unskew.cli.explain;

import java.util.regex.Pattern;

/** An expression around a bucket column, as Hive prints it in a plan. */
final class KeyExpression {
  private static final Pattern CAST = Pattern.compile("(UDFTo\\w+|CAST)\\(.*");

  private KeyExpression() {}

  static boolean mentions(String expression, String column) {
    return Pattern.compile("(?<![\\w'])" + Pattern.quote(column) + "(?![\\w'(])")
        .matcher(expression)
        .find();
  }

  /** A clause that says how the expression hides the column. */
  static String blame(String expression) {
    return CAST.matcher(expression).matches()
        ? "the cast "
            + expression
            + " hides the column. Give both sides of the comparison the column's type"
        : "the function " + expression + " hides the column. Compare the column itself";
  }
}
