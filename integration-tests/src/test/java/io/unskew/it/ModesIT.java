package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.StagesAFault;
import io.unskew.verdict.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The settings that a user has. */
class ModesIT {
  private final TestHive hive = Shop.open();

  @Test
  void adviseReportsAndChangesNothing() {
    assertThat(hive.query(Shop.JOIN, "unskew.mode=advise"))
        .isUntouched()
        .says("With unskew.mode=on: Hot rows are spread");
  }

  @Test
  void offIsSilent() {
    assertThat(hive.run(Shop.JOIN, "unskew.mode= OFF ", "unskew.min.rows=nonsense").messages())
        .isEmpty();
  }

  @Test
  void theSizeGateGoesByTheFullestReducer() {
    assertThat(hive.query(Shop.JOIN, "unskew.min.rows=10500")).isLeftAloneBecause(Refusal.SMALL);
    assertThat(hive.query(Shop.JOIN, "unskew.min.rows=9000")).isEvenedOut();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "unskew.mode=yes | unskew.mode must be one of on, advise, off, not 'yes'",
        "unskew.min.rows=1e6 | unskew.min.rows must be a whole number from 0 to",
        "unskew.min.rows=99999999999999999999 | unskew.min.rows must be a whole number from 0 to",
        "unskew.remedy= | unskew.remedy must be one of auto, salt, bypass"
      })
  @StagesAFault
  void aMalformedSettingIsNamedAndTheQueryRunsUnchanged(String setting, String message) {
    Comparison malformed = hive.query(Shop.JOIN, setting);

    assertThat(malformed).isUntouched().says(message);
    assertThat(malformed.hooked().messages()).hasSize(1);
  }
}
