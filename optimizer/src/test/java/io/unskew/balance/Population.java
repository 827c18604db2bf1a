package io.unskew.balance;

import io.unskew.evidence.sample.ScanProgramSampler;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.IntStream;

/** Twenty million rows with known shares of keys, and samples of them as the probe draws them. */
final class Population {
  private static final double ROWS = 20e6;
  private static final int NAMED_RANKS = 5000;

  private final SplittableRandom random;
  private final int[] hashes;

  /** Running totals of the named keys' shares. All other rows have keys of their own. */
  private final double[] upTo;

  private Population(SplittableRandom random, double[] shares) {
    this.random = random;
    this.hashes = random.ints(shares.length).toArray();
    this.upTo = shares.clone();
    Arrays.parallelPrefix(upTo, Double::sum);
  }

  static Population oneKey(SplittableRandom random, double share) {
    return new Population(random, new double[] {share});
  }

  static Population equalKeys(SplittableRandom random, int keys) {
    double[] shares = new double[keys];
    Arrays.fill(shares, 1.0 / keys);
    return new Population(random, shares);
  }

  /** Over a million keys. */
  static Population zipf(SplittableRandom random, double exponent) {
    double[] weights =
        IntStream.rangeClosed(1, NAMED_RANKS)
            .mapToDouble(rank -> Math.pow(rank, -exponent))
            .toArray();
    double tail =
        (Math.pow(1e6, 1 - exponent) - Math.pow(NAMED_RANKS, 1 - exponent)) / (1 - exponent);
    double total = Arrays.stream(weights).sum() + tail;
    return new Population(random, Arrays.stream(weights).map(weight -> weight / total).toArray());
  }

  /** The true fullest/mean under Hive's own plan. */
  double imbalance(int reducers) {
    double[] shares = new double[reducers];
    for (int key = 0; key < hashes.length; key++) {
      shares[Hashes.reducerOf(hashes[key], reducers)] += upTo[key] - (key == 0 ? 0 : upTo[key - 1]);
    }
    return reducers * Arrays.stream(shares).max().orElse(0) + 1 - upTo[upTo.length - 1];
  }

  /** From a table in random order. */
  KeyProfile sample(int reducers) {
    return sample(
        reducers, ScanProgramSampler.firstRuns(reducers), (run, row) -> random.nextDouble());
  }

  /** From a table that is sorted by the key. */
  KeyProfile sampleSorted(int reducers) {
    return sample(
        reducers,
        ScanProgramSampler.RUNS,
        (run, row) -> run / ScanProgramSampler.RUNS + row / ROWS);
  }

  private KeyProfile sample(int reducers, int count, DoubleBinaryOperator position) {
    int length = ScanProgramSampler.rows(reducers) / count;
    List<SampleRun> runs = new ArrayList<>();
    for (int run = 0; run < count; run++) {
      long[] keys = new long[length];
      for (int row = 0; row < length; row++) {
        keys[row] = KeyIds.of(hashAt(position.applyAsDouble(run, row)));
      }
      runs.add(SampleRun.sampled(keys, ROWS / count / length));
    }
    return KeyProfile.measured(runs, 0, Collections.emptyMap());
  }

  private int hashAt(double position) {
    if (position >= upTo[upTo.length - 1]) {
      return random.nextInt();
    }
    int found = Arrays.binarySearch(upTo, position);
    return hashes[found < 0 ? -found - 1 : found];
  }
}
