package io.unskew.balance;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

class OutputKeysTest {
  private static final int MILLION = 1_000_000;

  private final SplittableRandom random = new SplittableRandom(1);

  /** One in a hundred of the rows of a table whose keys lie in this range. */
  private KeyProfile sample(int size, long from, long to) {
    return KeyProfile.measured(
        singletonList(SampleRun.sampled(random.longs(size, from, to).toArray(), 100)),
        0,
        emptyMap());
  }

  @Test
  void findsManyWhereSamplesOfLargeTablesShareSome() {
    assertThat(OutputKeys.of(sample(20_000, 0, MILLION), singletonList(sample(10_000, 0, MILLION))))
        .isGreaterThan(MILLION / 2.0);
  }

  @Test
  void findsNoneWhereSamplesThatShouldShareKeysDoNot() {
    assertThat(
            OutputKeys.of(sample(20_000, 0, MILLION), singletonList(sample(10_000, -MILLION, 0))))
        .isZero();
  }

  @Test
  void learnsNothingFromSamplesThatAreTooSmallToShareAKey() {
    assertThat(OutputKeys.of(sample(200, 0, MILLION), singletonList(sample(10_000, -MILLION, 0))))
        .isEqualTo(20_000);
  }

  @Test
  void countsRepeatedKeysOnce() {
    assertThat(OutputKeys.of(sample(20_000, 0, 3), emptyList())).isEqualTo(3);
  }

  @Test
  void takesThePartnersRowsWithoutASample() {
    assertThat(OutputKeys.of(KeyProfile.unknown(MILLION), singletonList(KeyProfile.unknown(7))))
        .isEqualTo(7);
  }
}
