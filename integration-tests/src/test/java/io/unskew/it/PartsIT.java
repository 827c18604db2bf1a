package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.faults.Saboteur;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.io.sarg.PredicateLeaf;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgument;
import org.apache.hadoop.hive.ql.io.sarg.SearchArgumentFactory;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;
import org.apache.orc.RecordReader;
import org.apache.parquet.ParquetReadOptions;
import org.apache.parquet.filter2.compat.FilterCompat;
import org.apache.parquet.filter2.predicate.FilterApi;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Buckets, an ORDER BY and a DISTRIBUTE BY get even writers, and the files that Hive would leave.
 */
@Tag("long")
class PartsIT {
  private static final String TABLE = "CREATE TABLE laid (id INT, member INT, paid DECIMAL(9,2)) ";
  private static final String BUCKETS =
      TABLE + "CLUSTERED BY (member) INTO 4 BUCKETS STORED AS ORC";
  private static final String INSERT = "INSERT INTO laid SELECT id, member, paid FROM clicks";
  private static final String INSERT_ONLY =
      " TBLPROPERTIES ('transactional'='true', 'transactional_properties'='insert_only')";
  private static final String PARTITIONED = TABLE + "PARTITIONED BY (k STRING) ";
  private static final String BY_CHANNEL =
      "INSERT INTO laid PARTITION (k) SELECT id, member, paid, channel FROM clicks";

  private final TestHive hive = Clicks.open();

  @AfterEach
  void dropTheTable() {
    Saboteur.arm(() -> {});
    hive.run("DROP TABLE IF EXISTS laid", WritesIT.TRANSACTIONS);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "parts | CLUSTERED BY (member) INTO 4 BUCKETS STORED AS PARQUET | member | | ",
        "parts | CLUSTERED BY (member) SORTED BY (member) INTO 4 BUCKETS | member | | member",
        "split | CLUSTERED BY (member) INTO 4 BUCKETS STORED AS ORC | same(member) | | ",
        "parts | STORED AS ORC | member | DISTRIBUTE BY member | ",
        "split | STORED AS TEXTFILE | same(member) m | DISTRIBUTE BY m | ",
        "parts | STORED AS PARQUET | member | DISTRIBUTE BY member SORT BY paid DESC, id | paid, id",
        "parts | STORED AS ORC | member | CLUSTER BY member | member",
        "parts | STORED AS SEQUENCEFILE | member | ORDER BY IF(id % 3 = 0, 0D, -0D), member | member"
      })
  void leavesHivesFiles(String remedy, String layout, String key, String clause, String order) {
    assertThat(
            Layouts.of(
                hive,
                TABLE + layout,
                "INSERT INTO laid SELECT id, "
                    + key
                    + ", paid FROM clicks "
                    + Objects.toString(clause, ""),
                Objects.toString(order, ""),
                "mapreduce.job.reduces=4"))
        .isStitchedAfter(remedy);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1  | DISTRIBUTE BY channel            | ",
        "-1 | DISTRIBUTE BY member             | ",
        "1  | DISTRIBUTE BY channel SORT BY id | id",
        "1  | ORDER BY id DESC                 | id"
      })
  void leavesHivesFilesInDynamicPartitions(int sorts, String clause, String order) {
    Comparison write =
        Layouts.of(
            hive,
            PARTITIONED + "STORED AS ORC",
            BY_CHANNEL + " " + clause,
            Objects.toString(order, ""),
            "mapreduce.job.reduces=3",
            "hive.optimize.sort.dynamic.partition.threshold=" + sorts);

    assertThat(write).isStitchedAfter("parts");
    assertThat(write.hooked().tasks())
        .as("the hook said %s", write.hooked().statements())
        .allMatch(task -> task.shuffledIn() < 10_000);
    assertThat(hive.run("DESCRIBE FORMATTED laid PARTITION (k='app')").text())
        .containsPattern("numRows\\s+28572");
    assertThat(hive.run("DESCRIBE FORMATTED laid PARTITION (k='app') id").text())
        .containsPattern("max\\s+39999");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "INSERT INTO laid PARTITION (k='a') SELECT id, member, paid FROM clicks",
        "INSERT OVERWRITE TABLE laid PARTITION (k='a') SELECT id, member, paid FROM clicks",
        "INSERT OVERWRITE TABLE laid PARTITION (k) SELECT id, member, paid, channel FROM clicks",
        BY_CHANNEL
      })
  void stitchesInsertOnlyTables(String sql) {
    assertThat(
            Layouts.of(
                hive,
                PARTITIONED
                    + "CLUSTERED BY (member) SORTED BY (id) INTO 3 BUCKETS STORED AS ORC"
                    + INSERT_ONLY,
                sql,
                "id",
                with(WritesIT.TRANSACTIONS, "mapreduce.job.reduces=3")))
        .isStitchedAfter("parts");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", INSERT_ONLY})
  void createsATableInOrder(String properties) {
    assertThat(
            Layouts.of(
                hive,
                "",
                "CREATE TABLE laid STORED AS ORC"
                    + properties
                    + " AS SELECT id, member FROM clicks ORDER BY member, id",
                "member, id",
                WritesIT.TRANSACTIONS))
        .isStitchedAfter("parts");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LOCAL"})
  void writesAFolderInOrder(String local) throws IOException {
    Path folder = hive.embedded().home().resolve("ordered" + local);
    Outcome write =
        hive.run(
            "INSERT OVERWRITE "
                + local
                + " DIRECTORY '"
                + folder
                + "' SELECT id FROM clicks ORDER BY id DESC",
            Layouts.SETTINGS);

    assertThat(write.counter("FILES_STITCHED")).isPositive();
    assertThat(folder.toFile().list((parent, name) -> !name.endsWith(".crc")))
        .containsExactly("000000_0");
    assertThat(Files.readAllLines(folder.resolve("000000_0")))
        .isEqualTo(
            IntStream.range(0, 40_000).mapToObj(id -> Integer.toString(39_999 - id)).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"ORC", "PARQUET"})
  void bucketJoinsPruningAndSamplesGiveHivesRows(String format) {
    String layout = "CLUSTERED BY (member) SORTED BY (member) INTO 4 BUCKETS STORED AS " + format;
    hive.once(
        "partners" + format,
        "CREATE TABLE partners_" + format + " (member INT, name STRING) " + layout,
        "INSERT INTO partners_" + format + " SELECT member, name FROM members");
    String join =
        "SELECT l.id, p.name FROM laid l JOIN partners_" + format + " p ON l.member = p.member";
    String[] merge = {
      "hive.auto.convert.sortmerge.join=true",
      "hive.auto.convert.join=true",
      "hive.auto.convert.join.noconditionaltask.size=1"
    };
    List<List<String>> reads = new ArrayList<>();
    for (String mode : List.of("off", "on")) {
      Outcome write = Layouts.run(hive, TABLE + layout, INSERT, "", "unskew.mode=" + mode);
      assertThat(write.counter("FILES_STITCHED") > 0).isEqualTo(mode.equals("on"));
      reads.add(
          Stream.of(
                  hive.run(join, merge),
                  hive.run(
                      join,
                      "hive.auto.convert.join=true",
                      "hive.convert.join.bucket.mapjoin.tez=true"),
                  hive.run(
                      "SELECT id FROM laid WHERE member = 0",
                      "hive.tez.bucket.pruning=true",
                      "hive.fetch.task.conversion=none"),
                  hive.run(
                      "SELECT 1, id FROM laid TABLESAMPLE(BUCKET 1 OUT OF 2) t UNION ALL SELECT 2, id FROM laid TABLESAMPLE(BUCKET 2 OUT OF 4) t"))
              .flatMap(read -> read.rows().stream().sorted())
              .toList());
    }

    assertThat(hive.explain(join, merge)).contains("Dummy Store");
    assertThat(reads.get(1).equals(reads.get(0))).isTrue();
    // The sampler reads the stitched files too.
    assertThat(
            hive.query(
                join.replace("partners_" + format, "members"),
                "hive.auto.convert.sortmerge.join=false"))
        .isEvenedOut();
  }

  @Test
  void parquetsOwnReaderFindsThePageIndexesAndBloomFilters() throws IOException {
    Layouts.run(
        hive,
        TABLE + "STORED AS PARQUET",
        INSERT + " ORDER BY id",
        "",
        "parquet.bloom.filter.enabled=true",
        "parquet.enable.dictionary=false");
    org.apache.hadoop.fs.Path file =
        new org.apache.hadoop.fs.Path(TableFiles.named("laid", hive).files().get(0).getPath());
    ParquetReadOptions oneId =
        ParquetReadOptions.builder()
            .withRecordFilter(FilterCompat.get(FilterApi.eq(FilterApi.intColumn("id"), 31_000)))
            .build();
    HadoopInputFile input = HadoopInputFile.fromPath(file, new Configuration());

    try (ParquetFileReader all = ParquetFileReader.open(input);
        ParquetFileReader filtered = ParquetFileReader.open(input, oneId)) {
      assertThat(all.getRowGroups()).hasSize(10);
      assertThat(filtered.getRowGroups()).hasSize(1);
      ColumnChunkMetaData ids = filtered.getRowGroups().get(0).getColumns().get(0);
      assertThat(filtered.readColumnIndex(ids)).isNotNull();
      assertThat(filtered.readBloomFilter(ids)).isNotNull();
      assertThat(filtered.readNextFilteredRowGroup().getRowCount()).isEqualTo(4000);
    }
  }

  @Test
  void orcsOwnReaderSkipsRowsByTheBloomFilters() throws IOException {
    Layouts.run(
        hive,
        TABLE + "STORED AS ORC TBLPROPERTIES ('orc.bloom.filter.columns'='member')",
        "INSERT INTO laid SELECT id, IF(id = 31000, 5, id % 2 * 9), paid FROM clicks ORDER BY id",
        "");
    SearchArgument five =
        SearchArgumentFactory.newBuilder().equals("member", PredicateLeaf.Type.LONG, 5L).build();
    org.apache.hadoop.fs.Path file =
        new org.apache.hadoop.fs.Path(TableFiles.named("laid", hive).files().get(0).getPath());
    long read = 0;

    try (Reader reader = OrcFile.createReader(file, OrcFile.readerOptions(new Configuration()));
        RecordReader rows = reader.rows(reader.options().searchArgument(five, new String[0]))) {
      for (VectorizedRowBatch batch = reader.getSchema().createRowBatch();
          rows.nextBatch(batch); ) {
        read += batch.size;
      }
    }

    assertThat(read).as("one part of ten, all of which span that value").isEqualTo(4000);
  }

  @ParameterizedTest
  @Gives(Refusal.BUCKETED_WRITE)
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "STORED AS ORC TBLPROPERTIES ('transactional'='true') | a=b | row ids",
        "STORED AS RCFILE | a=b | format",
        "STORED AS TEXTFILE | hive.exec.compress.output=true | format",
        "TBLPROPERTIES ('skip.header.line.count'='1') | a=b | format",
        "STORED AS ORC | mapreduce.job.reduces=2 | more buckets than reducers"
      })
  void leavesBucketsWholeThatCannotBeStitched(String layout, String setting, String cause) {
    String[] settings = with(with(Layouts.SETTINGS, WritesIT.TRANSACTIONS), setting);
    hive.run(TABLE + "CLUSTERED BY (member) INTO 4 BUCKETS " + layout, settings);

    assertThat(hive.verdicts(INSERT, settings))
        .contains("left alone, because " + Refusal.BUCKETED_WRITE.reason(), cause)
        .doesNotContain("Changes");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT id, same(member), paid FROM (SELECT * FROM clicks DISTRIBUTE BY member SORT BY id) t | ORDER_MATTERS",
        "SELECT TRANSFORM(id, member, paid) USING 'cat' AS (a INT, b INT, c INT) FROM (SELECT * FROM clicks CLUSTER BY member) t | GROUPING_FOLLOWS",
        "SELECT same(id) s, member, paid FROM clicks DISTRIBUTE BY member SORT BY s | ORDER_UNKNOWN"
      })
  void leavesAWriteAloneWhoseTasksMustSeeAllRowsInOrder(String select, Refusal refusal) {
    hive.execute(TABLE);

    assertThat(
            hive.verdicts(
                "INSERT INTO laid " + select, with(Layouts.SETTINGS, "hive.cbo.enable=false")))
        .contains(refusal.reason())
        .doesNotContain("Changes");
  }

  @Test
  @Gives(Refusal.STATISTICS_FOLLOW)
  void splitsNoWriteWhoseReducersFinishItsStatistics() {
    hive.execute(PARTITIONED);

    assertThat(
            hive.verdicts(
                BY_CHANNEL.replace("channel", "same(channel) k") + " DISTRIBUTE BY k",
                with(
                    Layouts.SETTINGS,
                    "mapreduce.job.reduces=4",
                    "hive.optimize.sort.dynamic.partition.threshold=1")))
        .contains(Refusal.STATISTICS_FOLLOW.reason());
  }

  @ParameterizedTest
  @CsvSource({"channel, member, id", "uuid(), member, ''"})
  void keepsItsRowsWhenASourceReruns(String payload, String key, String order) {
    String sql = "INSERT INTO laid SELECT id, " + key + ", length(" + payload + ") FROM clicks";
    String create =
        TABLE
            + "CLUSTERED BY (member) "
            + (order.isEmpty() ? "" : "SORTED BY (id) ")
            + "INTO 4 BUCKETS STORED AS ORC";
    Outcome stock = Layouts.run(hive, create, sql, order, "unskew.mode=off");
    Saboteur.arm(hive.embedded(), "Map 1");
    Saboteur.strikeAfterFourOf("Reducer 2");

    Outcome hooked =
        Layouts.run(hive, create, sql, order, "tez.runtime.shuffle.fetch.failures.limit=1");

    assertThat(hooked.tasks()).anyMatch(task -> !task.attempt().endsWith("_0"));
    assertThat(new Comparison(stock, hooked)).isStitchedAfter("parts");
  }
}
