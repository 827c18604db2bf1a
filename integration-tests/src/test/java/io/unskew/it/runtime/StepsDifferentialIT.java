package io.unskew.it.runtime;

import io.unskew.it.differential.StepsDifferential;
import java.util.stream.LongStream;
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
    long first = Long.getLong("differential.seed", 0);
    new StepsDifferential()
        .check(LongStream.range(first, first + Integer.getInteger("differential.queries", 33)))
        .hasDrawnRerunsWritesAndComplexColumns();
  }
}
