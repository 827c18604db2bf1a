package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Rewrite;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * {@code advise} and EXPLAIN must say what {@code on} does. The differential tests check the same
 * of generated statements.
 */
class AdviceIT {
  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @EnumSource
  void foreseesEachRemedy(Rewrite rewrite) {
    Example example = Example.of(rewrite);

    assertThat(example.changes("unskew.mode=advise"))
        .contains(rewrite.toString())
        .isEqualTo(example.changes());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "2 | auto   | SELECT id, sum(f) OVER (PARTITION BY member ORDER BY id) FROM (SELECT id, member, IF(id - lag(id) OVER (PARTITION BY member ORDER BY id) > 3, 1, 0) f FROM clicks) t",
        "2 | salt   | SELECT id, name, sum(paid) OVER (PARTITION BY c.member) FROM clicks c JOIN members m ON c.member = m.member",
        "2 | bypass | SELECT c.id, n.name FROM clicks c JOIN members m ON c.member = m.member JOIN members n ON c.second = n.member"
      })
  void foreseesWhatOneChangeMeansForTheNext(int changed, String remedy, String sql) {
    String[] settings =
        TestHive.with(Clicks.MERGED_SHUFFLES, "hive.cbo.enable=false", "unskew.remedy=" + remedy);
    Map<String, String> done = hive.run(sql, settings).decisions();

    assertThat(done.values()).filteredOn(changes -> !changes.equals("none")).hasSize(changed);
    assertThat(hive.run("EXPLAIN " + sql, settings).decisions()).isEqualTo(done);
    assertThat(hive.run(sql, TestHive.with(settings, "unskew.mode=advise")).decisions())
        .isEqualTo(done);
  }
}
