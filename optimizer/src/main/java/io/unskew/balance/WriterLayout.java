package io.unskew.balance;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/**
 * Shares the rows of each of Hive's reducers, its origin, among several writers. The first part of
 * an origin keeps its number, and the others follow all origins.
 *
 * <pre>
 *   origin    0    1         2          writer   0    1    2    3    4
 *   rows      ##   ######    ##         origin   0    1    2    1    1
 * </pre>
 */
public final class WriterLayout {
  private static final double STEP = 0.97;

  /** A layout with fewer writers is kept if it is within this multiple of the most even one. */
  private static final double GOOD_ENOUGH = 1.05;

  private final double[] rows;
  private final int[] parts;

  private WriterLayout(double[] rows, int[] parts) {
    this.rows = rows;
    this.parts = parts;
  }

  /**
   * The fewest writers that are about as even as can be. A lone origin gets as many as it may have.
   */
  public static WriterLayout plan(LoadEstimate before, int mostWriters, double leastRows) {
    double[] rows = before.toArray();
    List<WriterLayout> layouts = new ArrayList<>();
    for (double target = Math.max(1, before.fullest());
        layouts.isEmpty() || target >= Math.max(1, leastRows);
        target *= STEP) {
      double size = target;
      WriterLayout layout =
          new WriterLayout(
              rows,
              Arrays.stream(rows)
                  .mapToInt(load -> (int) Math.max(1, Math.round(load / size)))
                  .toArray());
      if (!layouts.isEmpty() && Arrays.stream(layout.parts).sum() > mostWriters) {
        break;
      }
      layouts.add(layout);
    }
    if (rows.length == 1) {
      return layouts.get(layouts.size() - 1);
    }
    double best =
        layouts.stream().mapToDouble(layout -> layout.loads().imbalance()).min().orElse(1);
    return layouts.stream()
        .filter(layout -> layout.loads().imbalance() <= GOOD_ENOUGH * best)
        .findFirst()
        .get();
  }

  /** With no origin in more parts than this allows it. */
  public WriterLayout limitedBy(IntUnaryOperator mostParts) {
    int[] fewer = new int[parts.length];
    Arrays.setAll(
        fewer,
        origin ->
            parts[origin] == 1
                ? 1
                : Math.max(1, Math.min(parts[origin], mostParts.applyAsInt(origin))));
    return new WriterLayout(rows, fewer);
  }

  public int originCount() {
    return parts.length;
  }

  /** For each writer. */
  public int[] origins() {
    return IntStream.concat(
            IntStream.range(0, parts.length),
            IntStream.range(0, parts.length)
                .flatMap(origin -> IntStream.generate(() -> origin).limit(parts[origin] - 1L)))
        .toArray();
  }

  /** In the order of their parts. */
  public int[] writersOf(int origin) {
    int second = parts.length + Arrays.stream(parts, 0, origin).sum() - origin;
    return IntStream.concat(
            IntStream.of(origin), IntStream.range(second, second + parts[origin] - 1))
        .toArray();
  }

  public double rowsOfAPart(int origin) {
    return rows[origin] / parts[origin];
  }

  public LoadEstimate loads() {
    return new LoadEstimate(Arrays.stream(origins()).mapToDouble(this::rowsOfAPart).toArray());
  }
}
