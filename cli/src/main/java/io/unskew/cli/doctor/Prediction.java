package io.unskew.cli.doctor;

import io.unskew.cli.report.Loads;
import java.util.List;
import java.util.Optional;

/**
 * What a layout would make of the table's rows.
 *
 * @param rowsApart the rows that go to a table of their own
 * @param statements the settings and the DDL that build it beside the present table
 */
public record Prediction(
    Layout.Kind kind,
    String description,
    Bucketing bucketing,
    Loads rowsPerBucket,
    long rowsApart,
    List<String> costs,
    List<String> statements) {
  private static final double EVEN = 1.2;

  /** The least by which a layout must lower the imbalance to be worth a rewrite. */
  private static final double WORTHWHILE = 1.25;

  double imbalance() {
    return rowsPerBucket.imbalance();
  }

  /** The first that is about as even as any; they are listed cheapest first. */
  static Optional<Prediction> best(List<Prediction> tried, KeySummary present) {
    double lowest = tried.stream().mapToDouble(Prediction::imbalance).min().orElse(1);
    return tried.stream()
        .filter(layout -> layout.imbalance() <= Math.max(EVEN, 1.05 * lowest))
        .filter(
            layout ->
                !present.declared()
                    || WORTHWHILE * layout.imbalance() <= present.rowsPerBucket().imbalance())
        .findFirst();
  }
}
