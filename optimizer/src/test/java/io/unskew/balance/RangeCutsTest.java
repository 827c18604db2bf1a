package io.unskew.balance;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RangeCutsTest {
  static IntStream seeds() {
    return IntStream.range(0, 200);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void keepsTheOrderAndReachesTheLastWriterWhateverTheTies(int seed) {
    Random random = new Random(seed);
    int[] writers = IntStream.range(3, 5 + random.nextInt(30)).toArray();
    int spread = 1 + random.nextInt(100);
    List<byte[]> sample =
        random
            .doubles(2L * writers.length + random.nextInt(500))
            .map(place -> Math.pow(place, 1 + seed % 5) * spread)
            .sorted()
            .mapToObj(key -> new byte[] {(byte) key})
            .collect(toList());

    RangeCuts cuts = RangeCuts.atQuantiles(sample, writers, 1);

    assertThat(cuts.keepsOrder()).isTrue();
    assertThat(cuts.routes[cuts.routes.length - 1].reducers)
        .containsExactly(writers[writers.length - 1]);
  }

  @Test
  void sharesAFrequentKeyByHowMuchOfEachPartItFills() {
    List<byte[]> sample =
        IntStream.range(0, 400)
            .mapToObj(row -> new byte[] {(byte) (row < 50 ? row : row < 300 ? 60 : 70)})
            .collect(toList());

    int[] shares = RangeCuts.atQuantiles(sample, new int[] {0, 1, 2, 3}, 1).routes[1].reducers;

    assertThat(
            IntStream.range(0, 4)
                .mapToLong(writer -> Arrays.stream(shares).filter(each -> each == writer).count()))
        .containsExactly(8L, 16L, 16L, 0L);
  }

  @Test
  void rowsThatAreDealtAnyWayKeepNoOrder() {
    assertThat(RangeCuts.anyWay(new int[] {0, 1}, 1).keepsOrder()).isFalse();
  }

  @Test
  void aHotOriginIsCutDownToTheSizeOfTheOthers() {
    WriterLayout layout =
        WriterLayout.plan(new LoadEstimate(new double[] {100, 500, 100, 200}), 32, 10);

    assertThat(layout.origins()).containsExactly(0, 1, 2, 3, 1, 1, 1, 1, 3);
    assertThat(layout.writersOf(3)).containsExactly(3, 8);
  }
}
