package io.unskew.cli;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class UnskewTest {
  @Test
  void helpListsTheBenchmarkThoughItIsInAnotherModule() {
    assertThat(Outcome.of("--help").text()).contains("bench " + Unskew.BENCH_DESCRIPTION);
  }

  @Test
  void saysHowToStartTheBenchmarkWhenItIsNotOnTheClassPath() {
    assertThat(Outcome.of("bench").error()).endsWith("run ./unskew bench");
  }
}
