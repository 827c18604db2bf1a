package io.unskew.evidence;

import static java.util.Collections.emptyList;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.jspecify.annotations.Nullable;

/**
 * Reads {@code SKEWJOIN(o)} and {@code SKEWJOIN(o(a, b)(('x', 1), ('y', NULL)), p)} from the block
 * comments of a statement. They are plain comments, so the SQL also runs where the hook is absent.
 */
final class HintParser {
  static final int MOST_VALUES = 1000;

  private static final String QUOTED =
      "'[^'\\\\]*+(?:\\\\.[^'\\\\]*+)*+'|\"[^\"\\\\]*+(?:\\\\.[^\"\\\\]*+)*+\"|`[^`]*+`";
  private static final Pattern COMMENT =
      Pattern.compile(QUOTED + "|--[^\\n]*+|/\\*(.*?)(?:\\*/|\\z)", Pattern.DOTALL);
  private static final Pattern TOKEN =
      Pattern.compile(QUOTED + "|[^\\s(),'\"`]++|\\S", Pattern.DOTALL);

  private final List<Hint> hints = new ArrayList<>();
  private final List<String> problems = new ArrayList<>();
  private final Deque<String> tokens = new ArrayDeque<>();
  private int number;

  HintParser(String sql) {
    Matcher comment = COMMENT.matcher(sql);
    while (comment.find()) {
      if (comment.group(1) != null) {
        parseComment(comment.group(1));
      }
    }
  }

  List<Hint> hints() {
    return hints;
  }

  /** They quote nothing of the hint, which holds key values. */
  List<String> problems() {
    return problems;
  }

  private void parseComment(String comment) {
    tokens.clear();
    for (Matcher token = TOKEN.matcher(comment); token.find(); ) {
      tokens.add(token.group());
    }
    while (skip("SKEWJOIN")) {
      number++;
      try {
        hints.addAll(list(this::table));
      } catch (IllegalArgumentException e) {
        problems.add(
            "SKEWJOIN hint "
                + number
                + " is ignored: "
                + e.getMessage()
                + ". Write SKEWJOIN(alias) or SKEWJOIN(alias(column)((value), (value)))");
        return;
      }
    }
  }

  private Hint table() {
    String alias = name();
    List<String> columns = "(".equals(tokens.peek()) ? list(this::name) : emptyList();
    List<List<@Nullable String>> values = "(".equals(tokens.peek()) ? list(this::row) : emptyList();
    require(values.size() <= MOST_VALUES, "it names more than " + MOST_VALUES + " keys");
    require(
        values.stream().allMatch(row -> row.size() == columns.size()),
        "a key does not have one value for each column");
    return new Hint(number, alias, columns, values);
  }

  private List<@Nullable String> row() {
    List<@Nullable String> values = new ArrayList<>();
    list(this::word).forEach(word -> values.add(literal(word)));
    return values;
  }

  private static @Nullable String literal(String word) {
    if (word.startsWith("'") || word.startsWith("\"")) {
      return BaseSemanticAnalyzer.unescapeSQLString(word);
    }
    return word.equalsIgnoreCase("NULL") ? null : word.replaceFirst("(?i)(?<=\\d)(L|S|Y|BD)$", "");
  }

  private String name() {
    return word().replace("`", "");
  }

  private String word() {
    String word = tokens.isEmpty() ? "," : tokens.remove();
    require(!word.matches("[(),'\"`]"), "a name or a value is missing, or a quote is not closed");
    return word;
  }

  private <T> List<T> list(Supplier<T> item) {
    require(skip("("), "an opening bracket is missing");
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (skip(","));
    require(skip(")"), "a closing bracket is missing");
    return items;
  }

  private boolean skip(String token) {
    return token.equalsIgnoreCase(tokens.peek()) && tokens.poll() != null;
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
