package io.unskew.runtime.bypass;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounters;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A task gives up on a broadcast before its producer's fourth attempt is blamed. */
class FetchWatchTest {
  private final TezCounters counters = new TezCounters();
  private final FetchWatch watch = new FetchWatch(counters);

  /** A letter for each tick: F for failed fetches, S for a success, and a dot for neither. */
  private boolean givesUpAfter(String ticks) {
    boolean givesUp = false;
    for (char tick : ticks.toCharArray()) {
      counters.findCounter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS).increment(tick == 'F' ? 40 : 0);
      counters.findCounter(TaskCounter.NUM_SHUFFLED_INPUTS).increment(tick == 'S' ? 1 : 0);
      givesUp |= watch.tickAndGiveUp();
    }
    return givesUp;
  }

  @ParameterizedTest
  @CsvSource({
    "FF....FF....F, true",
    "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF, true",
    "FFFF..........................S, false",
    "FF...S.FF...S.FF...S, false",
    "..............................., false"
  })
  void givesUpOnlyWhenOneProducerAttemptAfterAnotherFails(String ticks, boolean givesUp) {
    assertThat(givesUpAfter(ticks)).isEqualTo(givesUp);
  }
}
