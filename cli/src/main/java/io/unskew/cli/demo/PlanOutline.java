package io.unskew.cli.demo;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;

/** Cuts a classic EXPLAIN down to its vertices, its operators and a few of their details. */
final class PlanOutline {
  private static final Pattern DETAIL =
      Pattern.compile("(alias|rows|verdict|evidence|hot keys|Execution mode): .*");

  /** The stage that hands the result to the client. */
  private static final String FETCH = "Fetch Operator";

  private static final String INDENT = "  ";

  private record Line(int depth, String text) {
    static Line of(String line) {
      return new Line(line.length() - line.stripLeading().length(), line.strip());
    }

    /** Whatever Hive or Unskew calls an operator, it has no colon, and has details under it. */
    boolean isNameOver(Line next) {
      return !text.contains(":") && next.depth > depth;
    }
  }

  private PlanOutline() {}

  static List<String> of(List<String> plan) {
    List<String> outline = new ArrayList<>();
    Deque<Line> enclosing = new ArrayDeque<>();
    String previous = "";
    for (Line line : namesAndDetails(plan)) {
      while (!enclosing.isEmpty() && enclosing.getLast().depth >= line.depth) {
        enclosing.removeLast();
      }
      // Without their expressions, a Select that feeds a Select reads as one step.
      boolean repeatsItsParent =
          line.text.equals(previous)
              && !enclosing.isEmpty()
              && line.text.equals(enclosing.getLast().text);
      if (!repeatsItsParent) {
        outline.add(INDENT.repeat(enclosing.size()) + line.text);
        enclosing.addLast(line);
      }
      previous = line.text;
    }
    return outline;
  }

  private static List<Line> namesAndDetails(List<String> plan) {
    List<Line> lines = plan.stream().filter(line -> !line.isBlank()).map(Line::of).toList();
    List<Line> kept = new ArrayList<>();
    for (int i = 0; i < lines.size(); i++) {
      Line line = lines.get(i);
      boolean isName = i + 1 < lines.size() && line.isNameOver(lines.get(i + 1));
      if ((isName && !line.text.equals(FETCH)) || DETAIL.matcher(line.text).matches()) {
        kept.add(line);
      }
    }
    return kept;
  }
}
