package io.unskew.verdict;

import static java.util.Collections.emptyList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VerdictTest {
  private static final int REDUCERS = 10;
  private static final long ROWS = 10_000;

  private static Load load(double imbalance, Basis basis) {
    return new Load(REDUCERS, (long) (imbalance * ROWS / REDUCERS), ROWS, basis);
  }

  private static Verdict treated(Load before, Load after) {
    return Verdict.treated(
            new Subject("Reducer 2", Purpose.JOIN, Arrays.asList("a", "b"), Arrays.asList("k")),
            new SkewDiagnosis(emptyList(), Optional.of(before), emptyList()),
            new Cure(Rewrite.SALT, after, 0, Optional.empty()),
            Optional.empty())
        .with(
            new Changes(
                true,
                Arrays.asList(Rewrite.SALT),
                Optional.empty(),
                emptyList(),
                OptionalInt.empty()));
  }

  @ParameterizedTest
  @CsvSource({
    "8.1, 1.0, ESTIMATED, CURED",
    "4.22, 3.74, ESTIMATED, HELPED",
    "3.59, 3.59, ESTIMATED, UNKNOWN",
    "8.1, 1.0, GUESSED, UNKNOWN"
  })
  void isCuredOnlyIfKnownToBeEven(double before, double after, Basis basis, Outcome outcome) {
    assertThat(treated(load(before, basis), load(after, basis)).outcome()).isEqualTo(outcome);
  }

  @Test
  void believesAMeasurementOverItsEstimate() {
    Verdict expected = treated(load(8, Basis.ESTIMATED), load(1, Basis.ESTIMATED));

    assertThat(expected.withMeasured(load(3, Basis.MEASURED)).outcome()).isEqualTo(Outcome.HELPED);
  }

  @Test
  void callsNoLoadCuredThatCopiesHaveOnlyEvenedUp() {
    Load before = load(4, Basis.ESTIMATED);
    Load copied = new Load(REDUCERS, before.fullest, REDUCERS * before.fullest, Basis.ESTIMATED);

    assertThat(treated(before, copied).outcome()).isEqualTo(Outcome.UNKNOWN);
  }
}
