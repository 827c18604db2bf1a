package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class WeightedDrawTest {
  private static final int DRAWS = 64;

  private static List<WeightedDraw<Integer>> files(int count) {
    return IntStream.range(0, count)
        .mapToObj(file -> new WeightedDraw<>(file, 1))
        .collect(toList());
  }

  @ParameterizedTest
  @ValueSource(ints = {16, 32, 64})
  void drawsEveryBucketOfPartitionsThatAreAlike(int partitions) {
    int buckets = 8;
    List<WeightedDraw<Integer>> drawn =
        WeightedDraw.from(files(partitions * buckets), file -> 1, DRAWS);

    double[] represented = new double[buckets];
    drawn.forEach(file -> represented[file.item % buckets] += file.standsFor);
    for (double ofBucket : represented) {
      assertThat(ofBucket).isCloseTo(partitions, withinPercentage(30));
    }
  }

  @Test
  void alwaysDrawsALargeFileForItselfAlone() {
    for (int place = 0; place < 200; place++) {
      int large = place;
      List<WeightedDraw<Integer>> drawn =
          WeightedDraw.from(files(200), file -> file == large ? 50 : 1, DRAWS);

      assertThat(drawn.stream().filter(file -> file.item == large).map(file -> file.standsFor))
          .containsExactly(1.0);
      assertThat(drawn.stream().mapToDouble(file -> file.standsFor).sum())
          .isCloseTo(200, withinPercentage(3));
    }
  }
}
