package io.unskew.bench;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class RemediesTest {
  @Test
  void namesTheRemedyOfEachVerdictThatHasOne() {
    List<String> plan =
        List.of(
            "    verdict: cured by bypass",
            "    reason: it is cheaper by half",
            "    verdict: left alone",
            "    verdict: helped by salt");

    assertThat(Remedies.namedIn(plan)).isEqualTo("bypass, salt");
  }
}
