package io.unskew.balance;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How often a sample of the probe's size tells skew from noise. No join is run. */
class DetectionTest {
  private static final int CASES = 100;

  private final SplittableRandom random = new SplittableRandom(1);

  private static boolean looksSkewed(KeyProfile sample, int reducers) {
    return new KeyCensus(singletonList(sample)).isSkewed(reducers);
  }

  private double between(double low, double high) {
    return low * Math.pow(high / low, random.nextDouble());
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 200, 1000})
  void catchesNinetyNinePercentOfJoinsAboveTwiceTheFairShare(int reducers) {
    long caught =
        Stream.generate(
                () ->
                    random.nextBoolean()
                        ? Population.oneKey(random, between(1.0 / reducers, 8.0 / reducers))
                        : Population.zipf(random, between(0.5, 1.4)))
            .filter(population -> population.imbalance(reducers) > 2)
            .limit(CASES)
            .filter(population -> looksSkewed(population.sample(reducers), reducers))
            .count();
    System.out.printf("%d reducers: %d of %d skewed joins caught%n", reducers, caught, CASES);

    assertThat(caught).isGreaterThanOrEqualTo(CASES * 99 / 100);
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 200, 1000})
  void takesAtMostOnePercentOfEvenJoinsForSkewed(int reducers) {
    long mistaken =
        Stream.generate(
                () ->
                    random.nextInt(4) > 0
                        ? Population.zipf(random, between(0.01, 0.6))
                        : Population.equalKeys(
                            random, (int) between(500 * reducers, 1000 * reducers)))
            .filter(population -> population.imbalance(reducers) < 1.2)
            .limit(CASES)
            .map(
                population ->
                    random.nextBoolean()
                        ? population.sample(reducers)
                        : population.sampleSorted(reducers))
            .filter(sample -> looksSkewed(sample, reducers))
            .count();
    System.out.printf("%d reducers: %d of %d even joins mistaken%n", reducers, mistaken, CASES);

    assertThat(mistaken).isLessThanOrEqualTo(CASES / 100);
  }

  @Test
  void aSortedTableWithLongRunsOfEqualKeysIsNotSkewed() {
    assertThat(looksSkewed(Population.equalKeys(random, 10_000).sampleSorted(200), 200)).isFalse();
  }

  @Test
  void tellsASortedTableFromAShuffledOne() {
    for (int i = 0; i < 20; i++) {
      Population keys = Population.zipf(random, between(0.5, 1.4));

      assertThat(keys.sampleSorted(16).isClustered()).isTrue();
      assertThat(keys.sample(16).isClustered()).isFalse();
    }
  }

  @Test
  void aHotKeyIsFoundInASortedTable() {
    assertThat(looksSkewed(Population.oneKey(random, 0.1).sampleSorted(16), 16)).isTrue();
  }
}
