package io.unskew.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.cli.hive.TableInfo;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutlookTest {
  @ParameterizedTest
  @CsvSource({
    "io.orc.OrcInputFormat, false, default, true",
    "io.orc.OrcInputFormat, true, insert_only, true",
    "io.orc.OrcInputFormat, true, default, false",
    "io.RCFileInputFormat, false, default, false"
  })
  void theHookWritesAHotBucketOnlyIfItsFilesCanBeStitched(
      String format, String transactional, String kind, boolean cured) {
    TableInfo table =
        new TableInfo(
            null,
            List.of(),
            List.of(),
            Map.of("Bucket Columns", "[member]", "InputFormat", format),
            Map.of("transactional", transactional, "transactional_properties", kind));

    Outlook outlook = Outlook.of(table, List.of(new Finding(Finding.Cause.HEAVY_KEY, "")));

    assertThat(outlook.byTheHook()).hasSize(cured ? 1 : 0);
    assertThat(outlook.needsALayout()).hasSize(cured ? 1 : 2);
    assertThat(Outlook.of(table, List.of())).isEqualTo(new Outlook(List.of(), List.of()));
  }
}
