package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unskew.hook.SkewJoinHook;
import io.unskew.it.faults.Saboteur;
import io.unskew.verdict.Refusal;
import java.io.File;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The rows that tasks save in the scratch folder stay within the admin's limit. */
@Tag("long")
class SavedRowsIT {

  /** No estimate knows that the rows take 8 KB each. */
  private static final String BULKY =
      "SELECT c.id, sabotage(length(m.text)) FROM clicks c JOIN (SELECT member, concat(%s, space(8000)) text FROM members) m ON %s = m.member WHERE c.id < 4000";

  private final TestHive hive = Clicks.open().withBuiltIn("sabotage", Saboteur.class);

  private <T> T limitedTo(int bytes, Supplier<T> action) {
    return hive.withSiteSetting("unskew.admin.max.saved.bytes", Integer.toString(bytes), action);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "clicks c JOIN (SELECT member, uuid() name FROM members) m ON c.member = m.member",
        "clicks c JOIN (SELECT member, uuid() name FROM members) m ON same(c.member) = m.member",
        "members m LEFT JOIN clicks c ON c.member = m.member AND c.id > m.member"
      })
  void usesNoRemedyThatIsExpectedToSaveMore(String join) {
    String sql = "SELECT c.id, m.name FROM " + join;

    assertThat(hive.explain(sql)).containsAnyOf("Replay Log", "Unmatched Copies");
    assertThat(limitedTo(100, () -> hive.explain(sql)))
        .doesNotContain("Replay Log", "Unmatched Copies");
  }

  @Test
  @Gives(Refusal.TOO_MUCH_TO_SAVE)
  void splitsNoJoinWhoseDimensionTurnsOutTooLargeToSave() {
    String sql = BULKY.formatted("uuid()", "same(c.member)");
    Saboteur.arm(() -> {});
    Outcome stock = hive.run(sql, with(Clicks.ON_FOUR, "unskew.mode=off", "hive.cbo.enable=false"));
    AtomicLong saved = new AtomicLong(-1);
    Saboteur.arm(() -> saved.set(savedBytes()));

    Outcome hooked =
        limitedTo(12_000_000, () -> hive.run(sql, with(Clicks.ON_FOUR, "hive.cbo.enable=false")));

    assertThat(new Comparison(stock, hooked)).isLeftAloneBecause(Refusal.TOO_MUCH_TO_SAVE);
    assertThat(saved).hasValueBetween(1, 100);
  }

  @Test
  void aSaltThatTurnsOutTooLargeToSaveSurvivesARerunWithTheSameRows() {
    assertThat(losingTheDimension("same(name)")).salts();
  }

  @Test
  void andNeverMixesTwoVersionsOfThem() {
    assertThatThrownBy(() -> losingTheDimension("uuid()"))
        .hasMessageContaining("passed unskew.admin.max.saved.bytes");
  }

  private Comparison losingTheDimension(String text) {
    return limitedTo(
        6000,
        () ->
            Rerun.losing(
                "Map 1",
                SkewJoinHook.class,
                BULKY.formatted(text, "c.member"),
                "unskew.hash.join=false",
                "hive.vectorized.execution.enabled=false"));
  }

  private long savedBytes() {
    return FileUtils.listFiles(hive.embedded().home().resolve("local-scratch").toFile(), null, true)
        .stream()
        .filter(file -> file.getPath().contains("unskew-copies"))
        .mapToLong(File::length)
        .sum();
  }
}
