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
    new StepsDifferential().check(LongStream.of(33, 34, 37, 38, 39, 40, 41, 42, 43, 46, 47));
  }
}
