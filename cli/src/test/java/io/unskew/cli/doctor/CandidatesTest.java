package io.unskew.cli.doctor;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import io.unskew.cli.report.Loads;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CandidatesTest {
  private static final long MB = 1 << 20;

  @ParameterizedTest(name = "{0} MB in {1} partitions of {2} buckets: {3}")
  @CsvSource({
    "10, 1, 32, 32",
    "8192, 1, 32, 32",
    "1000000, 1, 48, 3072",
    "30000, 100, 64, 4",
    "300, 100, 7, 7"
  })
  void fitsTheCountToTheFileSizeByHalvingOrDoubling(
      long megabytes, int partitions, int present, int fitting) {
    Loads none = new Loads(List.of());
    Candidates candidates =
        new Candidates(
            new TableInfo(new TableName("d", "t"), List.of(), List.of(), Map.of(), Map.of()),
            new KeySummary(
                new Bucketing(List.of("id"), present, 2), true, 0, List.of(), List.of(), none),
            new FileProfile(0, partitions, megabytes * MB, 0, 0, false, none),
            new Request(List.of(), PartitionSpec.parse(""), null, 1, 256 * MB));

    assertThat(candidates.fittingCount()).isEqualTo(fitting);
  }
}
