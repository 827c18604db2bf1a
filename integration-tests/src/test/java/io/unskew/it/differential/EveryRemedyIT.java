package io.unskew.it.differential;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/**
 * One generated statement of each kind, for every build. {@code StepsDifferentialIT} draws more,
 * and other ones.
 */
class EveryRemedyIT {
  @Test
  void givesTheSameRows() {
    new StepsDifferential().check(LongStream.range(33, 44));
  }
}
