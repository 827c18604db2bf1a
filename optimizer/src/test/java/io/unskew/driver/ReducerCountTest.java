package io.unskew.driver;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.plan.Reducers;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;

class ReducerCountTest {
  @Test
  void predictsHowTezMergesPartitions() {
    Reducers automatic = new Reducers(2, 16, false);

    assertThat(
            DoubleStream.of(0.1, 2.5, 5, 9, 99)
                .mapToObj(wanted -> ReducerCount.afterMerging(automatic, wanted)))
        .containsExactly(2, 4, 6, 16, 16);
  }
}
