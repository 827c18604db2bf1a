package io.unskew.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PartitionSpecTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "day=2026-06-01,city=New York",
        "DAY = '2026-06-01', `city`=\"New York\" ",
        "day=2026-06-01/city=New York"
      })
  void readsTheFormsThatHiveUsersKnow(String text) {
    assertThat(PartitionSpec.parse(text).condition())
        .isEqualTo("`day` = '2026-06-01' AND `city` = 'New York'");
  }

  @Test
  void keepsAValueAsText() {
    assertThat(PartitionSpec.parse("a=\"' OR ${x}\"").condition())
        .isEqualTo("`a` = '\\u0027 OR \\u0024{x}'");
  }

  @Test
  void refusesAnythingElse() {
    assertThatThrownBy(() -> PartitionSpec.parse("2026-06-01"))
        .hasMessageContaining("--partition must look like");
  }
}
