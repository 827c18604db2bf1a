package io.unskew.balance;

import java.util.Arrays;
import java.util.Set;

/**
 * The keys of some neighbouring rows, each of which stands for {@code weight} rows of the input.
 */
public final class Run {
  final long[] keys;
  final double weight;

  /** The share of the rows that it stands for which nobody has seen. */
  final double unseen;

  private Run(long[] keys, double weight, double unseen) {
    this.keys = keys;
    this.weight = weight;
    this.unseen = unseen;
  }

  public static Run sampled(long[] keys, double weight) {
    return new Run(keys, weight, Math.max(0, 1 - 1 / weight));
  }

  /** A key whose number of rows is taken on trust. */
  public static Run stated(long key, double rows) {
    return new Run(new long[] {key}, rows, 0);
  }

  double rows() {
    return keys.length * weight;
  }

  Run scaled(double factor) {
    return new Run(keys, weight * factor, unseen);
  }

  Run without(Set<Long> gone) {
    return new Run(
        Arrays.stream(keys).filter(key -> !gone.contains(key)).toArray(), weight, unseen);
  }
}
