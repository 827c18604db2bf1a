package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskHistory;
import io.unskew.verdict.Refusal;
import java.util.Collections;
import java.util.List;

/** The claims that tests make about a {@link Comparison}. */
public final class ComparisonAssert {
  private final Comparison comparison;
  private final Outcome stock;
  private final Outcome hooked;

  ComparisonAssert(Comparison comparison) {
    this.comparison = comparison;
    this.stock = comparison.stock();
    this.hooked = comparison.hooked();
  }

  public ComparisonAssert returnsTheSameRowsAsStockHive() {
    assertThat(stock.rows().size()).as("rows from stock Hive").isPositive();
    assertThat(comparison.difference().entrySet().stream().limit(10))
        .as("surplus rows with the hook, which said %s", hooked.messages())
        .isEmpty();
    return this;
  }

  public ComparisonAssert returnsTheSameRowsInTheSameOrder() {
    assertThat(hooked.rows()).isNotEmpty().isEqualTo(stock.rows());
    return this;
  }

  /** The same rows, at least one join was changed, and that took no further counter. */
  public ComparisonAssert isEvenedOut() {
    assertThat(hooked.changedVertices())
        .as("changed joins; the hook said %s", hooked.messages())
        .isNotEmpty();
    assertThat(hooked.counterNames()).hasSizeLessThanOrEqualTo(stock.counterNames().size());
    return returnsTheSameRowsAsStockHive();
  }

  /**
   * Evened out, and every changed join was more skewed than {@code bound} before and is not now.
   */
  public ComparisonAssert isBalancedWithin(double bound) {
    isEvenedOut();
    hooked.changedVertices().forEach(vertex -> wentWithin(bound, vertex));
    return this;
  }

  private void wentWithin(double bound, String vertex) {
    assertThat(TaskHistory.imbalance(hooked.loads(vertex)))
        .as(
            "fullest/mean of %s in %s; the hook said %s",
            hooked.loads(vertex), vertex, hooked.messages())
        .isLessThanOrEqualTo(bound);
    // Against the hook's mean, since stock Hive may have had fewer reducers.
    double mean = hooked.loads(vertex).stream().mapToLong(Long::longValue).average().orElseThrow();
    assertThat(Collections.max(stock.loads(vertex)) / mean)
        .as("stock Hive's fullest reducer of %s, over the mean", stock.loads(vertex))
        .isGreaterThan(bound);
  }

  public ComparisonAssert changesJoins(int count) {
    assertThat(hooked.changedVertices()).as("the hook said %s", hooked.messages()).hasSize(count);
    return this;
  }

  public ComparisonAssert runsAHashJoin() {
    return isEvenedOut().says("Reducers run a hash join");
  }

  public ComparisonAssert copiesNoRows() {
    assertThat(hooked.counter("ROWS_SPREAD") + hooked.counter("ROWS_BYPASSED")).isPositive();
    assertThat(hooked.counter("ROWS_COPIED") + hooked.counter("ROWS_BROADCAST")).isZero();
    return this;
  }

  public ComparisonAssert isChangedBy(String remedy) {
    assertThat(hooked.audit())
        .as("the hook said %s", hooked.statements())
        .anyMatch(
            entry ->
                entry.get("applied").booleanValue()
                    && entry.path("remedy").asText().equals(remedy));
    return this;
  }

  /** Evened out by a salt that spread rows. */
  public ComparisonAssert salts() {
    return isCuredBy("salt");
  }

  /** Evened out by this remedy, and each of its paths carried rows. */
  public ComparisonAssert isCuredBy(String remedy) {
    if (remedy.equals("bypass")) {
      return bypassesAtLeast(1);
    }
    isChangedBy(remedy).isEvenedOut();
    assertThat(hooked.counter(remedy.equals("limit") ? "ROWS_DROPPED" : "ROWS_SPREAD"))
        .as("rows that the remedy handled")
        .isPositive();
    return this;
  }

  /** The same rows, from parts that this remedy made and that containers then put together. */
  public ComparisonAssert isStitchedAfter(String remedy) {
    assertThat(hooked.remedies()).as("the hook said %s", hooked.statements()).contains(remedy);
    assertThat(hooked.counter("FILES_STITCHED"))
        .as("stitched parts; the hook said %s", hooked.statements())
        .isGreaterThan(1);
    assertThat(hooked.counterNames()).hasSizeLessThanOrEqualTo(stock.counterNames().size());
    return returnsTheSameRowsAsStockHive();
  }

  /**
   * Evened out, with at least so many rows joined where they were scanned, and others in the
   * reducers.
   */
  public ComparisonAssert bypassesAtLeast(long rows) {
    isEvenedOut();
    assertThat(hooked.counter("ROWS_BYPASSED"))
        .as("the hook said %s", hooked.messages())
        .isGreaterThanOrEqualTo(rows);
    assertThat(hooked.reducersEmittedRows()).as("the reducers joined rows too").isTrue();
    return this;
  }

  /**
   * The same rows, and a vertex was split while the job ran, from above {@code bound} to within it.
   */
  public ComparisonAssert isSplitWithin(double bound) {
    assertThat(hooked.splitVertices())
        .as("split vertices; the hook said %s", hooked.statements())
        .isNotEmpty();
    hooked.splitVertices().forEach(vertex -> wentWithin(bound, vertex));
    assertThat(hooked.counterNames()).hasSizeLessThanOrEqualTo(stock.counterNames().size());
    return returnsTheSameRowsAsStockHive();
  }

  public ComparisonAssert says(String text) {
    assertThat(hooked.statements()).anyMatch(message -> message.contains(text), text);
    return this;
  }

  /** The same rows, for this reason no join was changed, and every task got the same rows. */
  public ComparisonAssert isLeftAloneBecause(Refusal refusal) {
    says(", because " + refusal.reason());
    return isUntouched();
  }

  public ComparisonAssert isUntouched() {
    changesJoins(0);
    assertThat(loads(hooked)).isEqualTo(loads(stock));
    return returnsTheSameRowsAsStockHive();
  }

  private static List<String> loads(Outcome outcome) {
    return outcome.tasks().stream()
        .map(task -> task.vertex() + "/" + task.index() + ": " + task.shuffledIn())
        .sorted()
        .toList();
  }
}
