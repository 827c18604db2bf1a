package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.StagesAFault;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Rewrite;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The engineer on call can switch off one remedy or pass, for a session or for everyone. */
class SwitchesIT {
  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @EnumSource
  void eachHasASwitch(Rewrite rewrite) {
    Example example = Example.of(rewrite);
    String quoted = "\"" + rewrite + "\"";

    assertThat(example.changes()).contains(quoted);
    assertThat(example.changes("unskew.disabled=" + rewrite)).doesNotContain(quoted);
    assertThat(
            hive.withSiteSetting(
                "unskew.admin.disabled",
                rewrite.toString(),
                () -> example.changes("unskew.disabled=", "unskew.admin.disabled=")))
        .doesNotContain(quoted);
    assertThat(
            hive.verdicts(
                example.sql(), TestHive.with(example.settings(), "unskew.disabled=" + rewrite)))
        .contains(Refusal.SWITCHED_OFF.reason() + " (" + rewrite + ", by unskew.disabled)");
  }

  @Test
  void theOthersStayOn() {
    assertThat(
            hive.query(
                Example.of(Rewrite.BYPASS).sql(),
                "unskew.remedy=bypass",
                "unskew.disabled= Bypass ,hash_join,"))
        .salts()
        .says("Changes: salt.");
  }

  @Test
  void askingForOneThatIsOffCostsNoCure() {
    assertThat(Example.of(Rewrite.SALT).changes("unskew.remedy=split", "unskew.disabled=split"))
        .contains("salt");
  }

  @Test
  void noStragglerIsMadeUpForAnAggregationThatIsNotTried() {
    assertThat(
            hive.verdicts(
                "SELECT member, sum(paid) FROM clicks GROUP BY member",
                "hive.map.aggr.hash.min.reduction=0.5",
                "unskew.disabled=aggregation"))
        .contains("left alone")
        .doesNotContain("Expected load");
  }

  @Test
  @StagesAFault
  void aMistypedNameInTheListSwitchesAllOff() {
    assertThat(hive.query(Shop.JOIN, "unskew.disabled=sallt"))
        .isUntouched()
        .says("unskew.disabled must be a list with commas, of salt, bypass,");
  }

  @ParameterizedTest
  @CsvSource({
    "unskew.disable, unskew.disabled",
    "unskew.min.row, unskew.min.rows",
    "Unskew.Mode, unskew.mode",
    "unskew.hash_join, unskew.hash.join"
  })
  void aMistypedSettingGetsAMessage(String typed, String meant) {
    assertThat(
            hive.run("EXPLAIN SELECT shift, count(*) FROM slots GROUP BY shift", typed + "=1")
                .messages())
        .containsExactly(
            "Unskew: "
                + typed
                + " is not a setting of Unskew, and has no effect; the nearest is "
                + meant);
  }

  @Test
  void soDoesAnAdmins() {
    assertThat(hive.withSiteSetting("unskew.admin.enable", "false", () -> hive.explain(Shop.JOIN)))
        .contains("the nearest is unskew.admin.enabled");
  }
}
