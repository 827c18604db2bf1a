package io.unskew.balance;

import io.unskew.verdict.Basis;
import io.unskew.verdict.Load;
import java.util.Arrays;
import java.util.Collection;
import java.util.function.ToDoubleFunction;

/** The rows that each reducer is expected to get. */
public final class LoadEstimate {
  /** The goal for the fullest reducer, as a multiple of the mean. */
  private static final double EVEN_ENOUGH = 1.1;

  private final double[] rows;

  LoadEstimate(double[] rows) {
    this.rows = rows;
  }

  public int reducers() {
    return rows.length;
  }

  public double fullest() {
    return Arrays.stream(rows).max().orElse(0);
  }

  public double total() {
    return Arrays.stream(rows).sum();
  }

  /** The fullest reducer's rows as a multiple of the mean. */
  public double imbalance() {
    return total() == 0 ? 1 : fullest() * rows.length / total();
  }

  public boolean areEvenEnough() {
    return imbalance() <= EVEN_ENOUGH;
  }

  /** With more rows on the reducer that Hive picks for a key. */
  public LoadEstimate plus(Collection<HotKey> keys, ToDoubleFunction<HotKey> rowsOfKey) {
    double[] sum = toArray();
    keys.forEach(
        key -> sum[Hashes.reducerOf(key.hash(), sum.length)] += rowsOfKey.applyAsDouble(key));
    return new LoadEstimate(sum);
  }

  /** With more rows, or fewer, on each reducer. */
  public LoadEstimate plus(double[] more) {
    double[] sum = toArray();
    Arrays.setAll(sum, reducer -> rows[reducer] + more[reducer]);
    return new LoadEstimate(sum);
  }

  public double emptiest() {
    return Arrays.stream(rows).min().orElse(0);
  }

  public LoadEstimate plusEvenly(double more) {
    return new LoadEstimate(Arrays.stream(rows).map(load -> load + more / rows.length).toArray());
  }

  double[] toArray() {
    return rows.clone();
  }

  public Load figures(Basis basis) {
    return new Load(reducers(), Math.round(fullest()), Math.round(total()), basis);
  }

  /** How many neighbouring partitions Tez gives to each task, for about {@code wanted} tasks. */
  public static int mergedByTez(int partitions, int fewestTasks, double wanted) {
    return (int)
        Math.floor(
            partitions
                / Math.min(partitions, Math.max(Math.max(1, fewestTasks), Math.ceil(wanted))));
  }
}
