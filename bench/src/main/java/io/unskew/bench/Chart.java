package io.unskew.bench;

import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** An SVG picture of each variant's task time and modelled time, workload by workload. */
final class Chart {
  private static final int LINE = 17;
  private static final int LABELS = 290;
  private static final int PANEL = 270;

  private final StringBuilder shapes = new StringBuilder();
  private int y = 2 * LINE;

  private Chart() {}

  static String of(Results results) {
    Chart chart = new Chart();
    chart.text(LABELS, LINE, "task-seconds (measured)", "bold");
    chart.text(LABELS + PANEL, LINE, "seconds on 32 slots (modelled)", "bold");
    List<Measurement> all =
        results.byWorkload().values().stream()
            .flatMap(variants -> variants.values().stream())
            .toList();
    double mostWork = largest(all, Measurement::taskSeconds);
    double longest = largest(all, Measurement::on32Slots);
    results
        .byWorkload()
        .forEach((workload, variants) -> chart.addWorkload(workload, variants, mostWork, longest));
    return """
        <svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="12">
        <rect width="100%%" height="100%%" fill="white"/>
        %s</svg>
        """
        .formatted(LABELS + 2 * PANEL, chart.y, chart.shapes);
  }

  private static double largest(List<Measurement> all, ToDoubleFunction<Measurement> figure) {
    return all.stream().mapToDouble(figure).filter(Double::isFinite).max().orElse(1);
  }

  private void addWorkload(
      String workload, Map<Variant, Measurement> variants, double mostWork, double longest) {
    text(8, y, workload, "bold");
    variants.forEach(
        (variant, measured) -> {
          if (Double.isFinite(measured.taskSeconds())) {
            String color =
                variant == Variant.UNSKEW ? "#0b6e4f" : variant.isPeer() ? "#a8adb3" : "#7cc4ad";
            text(115, y, variant.title(), "normal");
            bar(LABELS, measured.taskSeconds(), mostWork, color);
            bar(LABELS + PANEL, measured.on32Slots(), longest, color);
            y += LINE;
          }
        });
    y += LINE / 2;
  }

  private void bar(int x, double value, double full, String color) {
    int width = (int) Math.round((PANEL - 50) * value / full);
    shapes.append(
        "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"12\" fill=\"%s\"/>\n"
            .formatted(x, y - 10, width, color));
    text(x + width + 4, y, MarkdownTable.number(value, 1), "normal");
  }

  private void text(int x, int baseline, String text, String weight) {
    shapes.append(
        "<text x=\"%d\" y=\"%d\" font-weight=\"%s\">%s</text>\n"
            .formatted(x, baseline, weight, text));
  }
}
