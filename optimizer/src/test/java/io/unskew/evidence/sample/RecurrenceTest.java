package io.unskew.evidence.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.unskew.evidence.Dictionary;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecurrenceTest {
  private final SplittableRandom random = new SplittableRandom(0);

  /** Every fourth row has a key that is not hot. */
  private static Dictionary of(IntFunction<String> textOfRow) {
    Recurrence values = new Recurrence(TypeInfoFactory.stringTypeInfo);
    for (int row = 0; row < 8192; row++) {
      String text = textOfRow.apply(row);
      if (text != null) {
        values.add(row, 0, text, text.length(), 1);
      }
    }
    return values.dictionary(8192, row -> row % 4 > 0, row -> row / 512 % 2 == 0).get();
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 3000, 20_000, 80_000})
  void countsMoreTextsThanItHasSeen(int texts) {
    assertThat(of(row -> "page" + random.nextInt(texts)).entries)
        .isCloseTo(texts, withinPercentage(30));
  }

  @Test
  void findsNoneInTextsThatOnlyNeighboursShare() {
    assertThat(of(row -> "order" + row / 3).entries).isZero();
  }

  @Test
  void looksPastFrequentTexts() {
    Dictionary pool = of(row -> random.nextBoolean() ? "unknown" : "page" + random.nextInt(30_000));
    Dictionary unique = of(row -> random.nextBoolean() ? "kind" + random.nextInt(30) : "id" + row);

    assertThat(pool.entries).isCloseTo(30_000, withinPercentage(25));
    assertThat(pool.shareOfDistinct).isLessThan(0.5);
    assertThat(unique.entries).isEqualTo(30);
  }

  @Test
  void estimatesTheRoomThatARowTakes() {
    assertThat(of(row -> "page" + random.nextInt(256)).bytesOfARow)
        .isCloseTo(1, withinPercentage(5));
    assertThat(of(row -> row % 100 == 1 ? "page" + row : "home").bytesOfARow).isLessThan(0.03);
    assertThat(of(row -> "day" + row / 64 % 5).bytesOfARow).isLessThan(0.03);
  }

  @Test
  void tellsWhetherTheOtherKeysHaveTheSameTexts() {
    Dictionary shared = of(row -> "page" + (100 + random.nextInt(900)));
    Dictionary own = of(row -> row % 4 == 0 ? "home" : "page" + (100 + random.nextInt(900)));
    Dictionary besideNulls = of(row -> row % 4 == 0 ? null : "page" + (100 + random.nextInt(900)));

    assertThat(besideNulls.bytesAddedBy(1e6, 10_000)).isCloseTo(900 * 7, withinPercentage(15));
    assertThat(shared.bytesAddedBy(1e6, 10_000)).isLessThan(1);
    assertThat(own.bytesAddedBy(1e6, 10_000)).isCloseTo(900 * 7, withinPercentage(15));
  }
}
