package io.unskew.cli.explain;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.cli.hive.TableName;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An operator in the JSON of EXPLAIN FORMATTED.
 *
 * @param vertex the Tez vertex or the MapReduce stage that it runs in
 * @param parent null for the root of its tree
 */
record PlanOperator(String vertex, String kind, JsonNode json, @Nullable PlanOperator parent) {
  /** What follows each expression of a list, as in {@code a (type: int), b (type: string)}. */
  private static final Pattern TYPE = Pattern.compile(" \\(type: .*?\\)(, |$)");

  private static final Pattern INTERNAL_NAME = Pattern.compile("\\b_col\\d+\\b");

  static List<String> expressions(String typedList) {
    return TYPE.splitAsStream(typedList).filter(expression -> !expression.isEmpty()).toList();
  }

  String text(String field) {
    return json.path(field + ":").asText();
  }

  boolean is(String wanted) {
    return kind.equals(wanted);
  }

  boolean isScan() {
    return is("TableScan");
  }

  PlanOperator root() {
    return parent == null ? this : parent.root();
  }

  /** For a scan. */
  TableName table() {
    return new TableName(text("database"), text("table"));
  }

  /** Rewrites an expression over this operator's input in terms of the scanned table's columns. */
  String inTableColumns(String expression) {
    if (parent == null) {
      return expression;
    }
    PlanOperator above = parent;
    return above.inTableColumns(
        INTERNAL_NAME
            .matcher(expression)
            .replaceAll(name -> Matcher.quoteReplacement(above.source(name.group()))));
  }

  /** A map join's columns carry their input's number; those of a broadcast input end the trace. */
  private String source(String column) {
    String expression = json.path("columnExprMap:").path(column).asText(column);
    if (!kind.contains("Join") || !expression.matches("\\d+:.*")) {
      return expression;
    }
    String[] inputAndName = expression.split(":", 2);
    return json.path("input vertices:").has(inputAndName[0]) ? "?" : inputAndName[1];
  }
}
