package io.unskew.remedy.bypass.task;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.tez.common.counters.TaskCounter;
import org.apache.tez.common.counters.TezCounters;
import org.apache.tez.runtime.library.common.InputAttemptIdentifier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A task gives up on a broadcast before its producer's fourth attempt is blamed. */
class FetchWatchTest {
  private final TezCounters counters = new TezCounters();
  private final List<InputAttemptIdentifier> discarded = new ArrayList<>();
  private final FetchWatch watch = new FetchWatch(counters, () -> discarded);

  /**
   * A letter for each tick: F for failed fetches and S for a success. With D, Tez discards the next
   * attempt of one producer, with N the first attempt of yet another, and with O the third of
   * another.
   */
  private boolean givesUpAfter(String ticks) {
    boolean givesUp = false;
    int attempt = 0;
    for (char tick : ticks.toCharArray()) {
      counters.findCounter(TaskCounter.NUM_FAILED_SHUFFLE_INPUTS).increment(tick == 'F' ? 40 : 0);
      counters.findCounter(TaskCounter.NUM_SHUFFLED_INPUTS).increment(tick == 'S' ? 1 : 0);
      if (tick == 'D' || tick == 'N') {
        discarded.add(
            tick == 'D'
                ? new InputAttemptIdentifier(0, attempt++)
                : new InputAttemptIdentifier(discarded.size() + 1, 0));
      }
      if (tick == 'O') {
        discarded.add(new InputAttemptIdentifier(99, 2));
      }
      givesUp |= watch.tickAndGiveUp();
    }
    return givesUp;
  }

  @ParameterizedTest
  @CsvSource({
    "FFD...FFD...F, true",
    "FFD...FFD...S, false",
    "FFDS.FFDS.FFDS, false",
    "FNFNFNFNF, false",
    "DD.FFFF, false",
    "OFDFDF, true",
    "............., false"
  })
  void givesUpOnlyWhenOneProducerAttemptAfterAnotherFails(String ticks, boolean givesUp) {
    assertThat(givesUpAfter(ticks)).isEqualTo(givesUp);
  }

  @Test
  void outlastsTheFiveMinutesThatTezMayTakeToRerunAProducer() {
    assertThat(givesUpAfter(String.join("", Collections.nCopies(1600, "F")) + "D..S")).isFalse();
  }
}
