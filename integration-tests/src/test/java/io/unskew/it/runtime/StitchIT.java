package io.unskew.it.runtime;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.hive.HiveFault;
import io.unskew.it.Clicks;
import io.unskew.it.Comparison;
import io.unskew.it.Layouts;
import io.unskew.it.Outcome;
import io.unskew.it.TableFiles;
import io.unskew.it.TestHive;
import java.io.File;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On each Hive version, a file that is written in parts is the file that Hive would have written.
 */
@ExtendWith(Prerequisites.class)
class StitchIT {
  private static final String TYPES =
      "CREATE TABLE laid (id INT, member INT, name STRING, paid DECIMAL(9,2), big DECIMAL(30,4), born DATE, seen TIMESTAMP, ratio DOUBLE, odd BOOLEAN, tags ARRAY<STRING>) ";
  private static final String VALUES =
      "INSERT INTO laid SELECT id, member, IF(id % 11 = 0, NULL, md5(string(id))), paid, id * 1e12BD, date_add('1500-01-01', id * 5),"
          + " CAST(concat('19', 10 + id DIV 500, '-03-04 05:06:07.', id) AS TIMESTAMP), id / 8D, id % 2 = 1, array(channel) FROM clicks";
  private static final String SORTED =
      "CLUSTERED BY (member) SORTED BY (id DESC) INTO 3 BUCKETS STORED AS ";

  private final TestHive hive = Clicks.open();

  @AfterEach
  void dropTheTable() {
    hive.execute("DROP TABLE IF EXISTS laid");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ORC TBLPROPERTIES ('orc.bloom.filter.columns'='name', 'orc.proleptic.gregorian'='true')",
        "PARQUET",
        "TEXTFILE"
      })
  void aSortedBucketKeepsItsNameItsOrderAndItsIndexes(String format) {
    assertThat(Layouts.of(hive, TYPES + SORTED + format, VALUES, "id"))
        .isStitchedAfter("parts")
        .isBalancedWithin(1.3);

    for (String condition :
        List.of(
            "id = 39990",
            "name = md5('20010')",
            "name IS NULL AND id < 300",
            "born < DATE '1500-03-01'",
            "big > 39990e12BD",
            "seen > TIMESTAMP '1989-01-01 00:00:00'")) {
      String sql = "SELECT id FROM laid WHERE " + condition;
      assertThat(hive.run(sql, "hive.optimize.index.filter=true").rows())
          .as(condition)
          .isNotEmpty()
          .containsExactlyInAnyOrderElementsOf(
              hive.run(sql, "hive.optimize.index.filter=false", "hive.optimize.ppd=false").rows());
    }
  }

  @Test
  void anOrcFileKeepsItsStatistics() throws IOException {
    String create = TYPES + SORTED + "ORC";
    Layouts.run(hive, create, VALUES, "", "unskew.mode=off");
    List<String> stock = footer();

    assertThat(Layouts.run(hive, create, VALUES, "").counter("FILES_STITCHED")).isPositive();
    assertThat(footer()).isEqualTo(stock);
  }

  /** ORC counts the elements of a list for each batch of rows, which no reader relies on. */
  private List<String> footer() throws IOException {
    File hot =
        Collections.max(
            TableFiles.named("laid", hive).files(), Comparator.comparingLong(File::length));
    Reader reader =
        OrcFile.createReader(new Path(hot.getPath()), OrcFile.readerOptions(new Configuration()));
    return Arrays.stream(reader.getStatistics())
        .map(column -> column.toString().replaceAll(" bytesOnDisk: \\d+| minChildren.*", ""))
        .toList();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "parts | member       | SORTED BY (id) | true",
        "parts | member       | SORTED BY (id) | false",
        "split | same(member) | ''             | true"
      })
  void bucketsOfDynamicPartitionsKeepTheirNames(
      String remedy, String key, String sorted, boolean vectorized) {
    assertThat(
            Layouts.of(
                hive,
                "CREATE TABLE laid (id INT, member INT) PARTITIONED BY (k STRING) CLUSTERED BY (member) "
                    + sorted
                    + " INTO 3 BUCKETS STORED AS ORC",
                "INSERT INTO laid PARTITION (k) SELECT id, "
                    + key
                    + ", IF(id % 9 = 0, 'few', 'many') FROM clicks",
                sorted.isEmpty() ? "" : "id",
                "mapreduce.job.reduces=3",
                "hive.optimize.sort.dynamic.partition=true",
                "hive.vectorized.execution.enabled="
                    + (vectorized && !HiveFault.VECTORIZED_SINK_OMITS_BUCKET_NUMBER.isPresent())))
        .isStitchedAfter(remedy);
  }

  @Test
  void anOrderByLeavesOneFileAndHivesStatistics() {
    String create = "CREATE TABLE laid (id INT, paid DECIMAL(9,2), channel STRING) STORED AS ORC";
    String sql =
        "INSERT OVERWRITE TABLE laid SELECT id, nullif(paid, 2), channel FROM clicks ORDER BY channel DESC, 2 DESC NULLS FIRST";
    Outcome stock = Layouts.run(hive, create, sql, "channel, paid", "unskew.mode=off");
    List<String> statistics = statistics();

    Outcome hooked = Layouts.run(hive, create, sql, "channel, paid");

    assertThat(new Comparison(stock, hooked)).isStitchedAfter("parts").isBalancedWithin(1.3);
    assertThat(statistics())
        .isEqualTo(statistics)
        .anyMatch(line -> line.matches("numRows\\s+40000"));
    assertThat(hive.run("SHOW TBLPROPERTIES laid('totalSize')").text())
        .contains(Long.toString(TableFiles.named("laid", hive).bytes()));
  }

  private List<String> statistics() {
    return Stream.of(
            "SHOW TBLPROPERTIES laid",
            "DESCRIBE FORMATTED laid id",
            "DESCRIBE FORMATTED laid channel")
        .flatMap(sql -> hive.run(sql).rows().stream())
        .filter(line -> !line.matches("(?s)(totalSize|rawDataSize|transient).*"))
        .toList();
  }

  @Test
  void aResultArrivesInOrder() {
    assertThat(
            hive.query(
                "SELECT id, channel FROM clicks ORDER BY channel, id DESC", Layouts.SETTINGS))
        .isStitchedAfter("parts")
        .returnsTheSameRowsInTheSameOrder();
  }
}
