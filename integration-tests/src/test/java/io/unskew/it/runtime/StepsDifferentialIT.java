package io.unskew.it.runtime;

import io.unskew.it.differential.StepsDifferential;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Generated windows, aggregations, outer joins, hidden keys and writes must give the same rows with
 * the hook as without, on every Hive version. {@code -Ddifferential.seed} and {@code
 * -Ddifferential.queries} choose other runs.
 */
@Tag("long")
@ExtendWith(Prerequisites.class)
class StepsDifferentialIT {
  @Test
  void generatedStepsGiveTheSameRows() {
    new StepsDifferential()
        .check(
            Long.getLong("differential.seed", 0), Integer.getInteger("differential.queries", 33));
  }
}
