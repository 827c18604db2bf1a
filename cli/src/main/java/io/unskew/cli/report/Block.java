package io.unskew.cli.report;

import io.unskew.cli.terminal.Text;
import java.util.List;
import java.util.Map;
import java.util.function.LongFunction;

/**
 * A part of a report, which the terminal and the HTML page each draw. All strings are plain text.
 */
public sealed interface Block {
  record Heading(String text) implements Block {}

  record Subheading(String text) implements Block {}

  record Paragraph(String text) implements Block {}

  /** The sentence that a reader should not miss. */
  record Verdict(boolean good, String text) implements Block {}

  /** Values under their labels, in the map's order. */
  record Facts(Map<String, String> values) implements Block {}

  record Table(List<String> headings, List<List<String>> rows) implements Block {}

  record Code(String text) implements Block {
    public static Code ofStatements(List<String> statements) {
      return new Code(String.join(";\n", statements) + ";");
    }
  }

  record BarChart(String title, List<Bar> bars) implements Block {
    double longest() {
      return bars.stream().mapToDouble(Bar::value).max().orElse(0);
    }
  }

  record Bar(String label, double value, String note, boolean hot) {
    public static Bar ofImbalance(String label, double imbalance, String note) {
      return new Bar(label, imbalance, Text.ratio(imbalance) + note, imbalance > Loads.UNEVEN);
    }
  }

  /**
   * How work is shared among numbered buckets or reducers.
   *
   * @param slot what one of them is called
   * @param scale the value of a full bar, so that two charts can share it
   */
  record LoadChart(String title, String slot, Loads loads, long scale, LongFunction<String> format)
      implements Block {
    public static LoadChart ofRows(String title, String slot, Loads loads) {
      return new LoadChart(title, slot, loads, loads.max(), Text::count);
    }

    String summary() {
      return "fullest %s, mean %s: %s"
          .formatted(
              format.apply(loads.max()),
              format.apply(Math.round(loads.mean())),
              Text.ratio(loads.imbalance()));
    }

    Bar bar(int index) {
      long value = loads.values().get(index);
      return new Bar(
          slot + " " + index, value, format.apply(value), value > Loads.UNEVEN * loads.mean());
    }
  }
}
