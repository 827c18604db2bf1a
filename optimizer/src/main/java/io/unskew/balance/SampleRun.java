package io.unskew.balance;

import static java.util.Collections.emptyList;

import java.util.Arrays;
import java.util.List;
import java.util.Set;

/**
 * The keys of some neighbouring rows, each of which stands for {@code weight} rows of the input.
 */
public final class SampleRun {
  final long[] keys;
  final double weight;

  /** The share of the rows that it stands for which nobody has seen. */
  final double unseen;

  /** Some of the sample's rows again, with the columns that order them. */
  final List<WholeKey> wholeKeys;

  private SampleRun(long[] keys, double weight, double unseen) {
    this(keys, weight, unseen, emptyList());
  }

  private SampleRun(long[] keys, double weight, double unseen, List<WholeKey> wholeKeys) {
    this.wholeKeys = wholeKeys;
    this.keys = keys;
    this.weight = weight;
    this.unseen = unseen;
  }

  public static SampleRun sampled(long[] keys, double weight) {
    return new SampleRun(keys, weight, Math.max(0, 1 - 1 / weight));
  }

  /** A key whose number of rows is taken on trust. */
  public static SampleRun stated(long key, double rows) {
    return new SampleRun(new long[] {key}, rows, 0);
  }

  /** It stands for no rows of its own. */
  public static SampleRun of(List<WholeKey> wholeKeys) {
    return new SampleRun(new long[0], 0, 0, wholeKeys);
  }

  double rows() {
    return keys.length * weight;
  }

  SampleRun scaled(double factor) {
    return new SampleRun(keys, weight * factor, unseen);
  }

  SampleRun without(Set<Long> gone) {
    return new SampleRun(
        Arrays.stream(keys).filter(key -> !gone.contains(key)).toArray(), weight, unseen);
  }
}
