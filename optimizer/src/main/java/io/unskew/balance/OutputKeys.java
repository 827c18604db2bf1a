package io.unskew.balance;

import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How many of an input's keys come out of a join. It errs towards many. */
final class OutputKeys {
  /** Samples that share no key prove something only if they should have shared so many. */
  private static final int TELLING_MATCHES = 20;

  private OutputKeys() {}

  /** A key must be found in each of the {@code partners}. */
  static double of(KeyProfile input, List<KeyProfile> partners) {
    double fewest =
        partners.stream().mapToDouble(KeyProfile::rows).min().orElse(Double.POSITIVE_INFINITY);
    if (!isSampled(input)) {
      return fewest;
    }
    Map<Long, Double> sampled = keysStoodFor(input);
    fewest = Math.min(fewest, sum(sampled));
    double chanceOfSeeingAMatch = 1;
    for (KeyProfile partner : partners) {
      double seen = partner.size() / partner.rows();
      if (isSampled(partner) && sampled.size() * chanceOfSeeingAMatch * seen >= TELLING_MATCHES) {
        sampled.keySet().retainAll(keysOf(partner));
        chanceOfSeeingAMatch *= seen;
      }
    }
    return Math.min(fewest, sum(sampled) / chanceOfSeeingAMatch);
  }

  private static boolean isSampled(KeyProfile input) {
    return input.size() > 0 && input.evenRows() == 0 && !input.assumesShares();
  }

  /** A key that was seen once may stand for as many keys as rows, and a repeated one for itself. */
  private static Map<Long, Double> keysStoodFor(KeyProfile input) {
    Map<Long, Double> keys = new HashMap<>();
    for (SampleRun run : input.runs()) {
      for (long key : run.keys) {
        keys.merge(key, run.weight, (first, again) -> 1.0);
      }
    }
    return keys;
  }

  private static Set<Long> keysOf(KeyProfile input) {
    return input.runs().stream().flatMap(run -> Arrays.stream(run.keys).boxed()).collect(toSet());
  }

  private static double sum(Map<Long, Double> keys) {
    return keys.values().stream().mapToDouble(Double::doubleValue).sum();
  }
}
