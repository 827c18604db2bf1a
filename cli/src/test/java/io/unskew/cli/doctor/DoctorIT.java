package io.unskew.cli.doctor;

import static io.unskew.cli.TestServer.hive;
import static io.unskew.cli.TestServer.unskew;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import io.unskew.cli.Outcome;
import io.unskew.cli.TestServer;
import io.unskew.cli.doctor.Finding.Cause;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.report.Loads;
import io.unskew.cli.user.ExitCode;
import io.unskew.embedded.TaskHistory;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DoctorIT {
  @BeforeAll
  static void createDatabase() {
    hive().execute("CREATE DATABASE clinic");
  }

  @Test
  void namesDefaultValuesAndAHeavyKeyAndEachKindOfAdviceComesTrue() {
    Diagnosis visits = examine("default.visits");

    assertThat(causes(visits))
        .containsExactly(Cause.DEFAULT_VALUE, Cause.HEAVY_KEY, Cause.DEFAULT_VALUE);
    assertThat(visits.key().topKeys().subList(0, 3))
        .extracting(KeyCount::label)
        .containsExactly("NULL", "42", "0");
    assertThat(visits.key().rowsPerBucket()).isEqualTo(rowsInFiles("default.visits", 8));
    assertThat(hive().lines("SELECT count(DISTINCT user_id) + 1 FROM visits"))
        .containsExactly(String.valueOf(visits.key().distinctValues()));
    assertThat(visits.advice().kind()).isEqualTo(Layout.Kind.KEYS_APART);

    for (Layout.Kind kind :
        List.of(Layout.Kind.SALT, Layout.Kind.COMPOSITE_KEY, Layout.Kind.KEYS_APART)) {
      hive().execute("DROP TABLE IF EXISTS visits_even");
      assertComesTrue(
          visits.layouts().stream()
              .filter(layout -> layout.kind() == kind)
              .findFirst()
              .orElseThrow(),
          "default.visits_even");
    }
    assertSizeComesTrue(visits, "default.visits_even");
    assertThat(hive().lines("SELECT count(*) FROM visits_all"))
        .containsExactly(String.valueOf(visits.rows()));
  }

  @Test
  void namesAStrideUnderTheOldHash() {
    Diagnosis accounts = examine("default.accounts");

    assertThat(causes(accounts)).containsExactly(Cause.STRIDE);
    assertThat(accounts.findings().get(0).text()).contains("factor 4");
    assertThat(accounts.key().rowsPerBucket()).isEqualTo(rowsInFiles("default.accounts", 8));
    assertThat(accounts.advice().bucketing()).isEqualTo(new Bucketing(List.of("account_id"), 8, 2));
    assertComesTrue(accounts.advice(), "default.accounts_even");
    assertSizeComesTrue(accounts, "default.accounts_even");
  }

  @Test
  void namesFewValuesInAKeyThatTheUserProposes() {
    Diagnosis orders =
        examine("default.orders", "--key", "Quantity", "--buckets", "8", "--sample", "50");

    assertThat(causes(orders)).containsExactly(Cause.FEW_VALUES);
    assertThat(orders.rows()).isCloseTo(20_000, withinPercentage(5));
    assertThat(orders.advice().bucketing().columns()).containsExactly("quantity", "order_id");
    assertThat(orders.advice().costs())
        .anyMatch(cost -> cost.contains("prunes only tables with one bucket column"));
  }

  @Test
  void keepsAHostileKeyAsTextInOnePartition() {
    String key = "it's \"中文\"; \\ ${env:HOME} <b>\u001b[2J";
    hive()
        .execute(
            "CREATE TABLE clinic.events (`select` STRING, id BIGINT) PARTITIONED BY (day STRING) CLUSTERED BY (`select`) INTO 4 BUCKETS STORED AS ORC");
    hive()
        .execute(
            "INSERT INTO clinic.events SELECT if(order_id % 8 = 0, "
                + Sql.string(key)
                + ", order_id), order_id, if(order_id % 4 = 0, 'day one', 'day two') FROM orders");

    Diagnosis events = examine("clinic.events", "--partition", "day='day one'");
    Outcome whole = unskew("doctor", "clinic.events");

    assertThat(events.rows()).isEqualTo(5_000);
    assertThat(events.files().estimated()).isFalse();
    assertThat(events.key().topKeys().get(0).values()).containsExactly(key);
    assertThat(
            withoutListing("clinic.events", "--partition", "day=day one", "--json")
                .json(DoctorReport.class)
                .tables()
                .get(0)
                .files()
                .bytes())
        .isCloseTo(events.files().bytes(), withinPercentage(1));
    assertThat(events.advice().rowsApart()).isEqualTo(2_500);
    assertComesTrue(events.advice(), "clinic.events_even");
    assertSizeComesTrue(events, "clinic.events_even");
    assertThat(whole.text())
        .contains("中文", "\\u001b[2J", "The partition day=day one is less even")
        .doesNotContain("\u001b");
  }

  @Test
  void findsFilesThatDisagreeWithTheDeclaredCount() {
    hive().execute("CREATE TABLE clinic.altered (id BIGINT) CLUSTERED BY (id) INTO 2 BUCKETS");
    hive().execute("INSERT INTO clinic.altered SELECT order_id FROM orders");
    hive().execute("ALTER TABLE clinic.altered CLUSTERED BY (id) INTO 4 BUCKETS");

    assertThat(causes(examine("clinic.altered"))).containsExactly(Cause.MISPLACED_ROWS);
  }

  @Test
  void findsBadFilesInAWholeDatabaseAndFailsAboveTheRatio(@TempDir Path folder) throws IOException {
    for (int i = 0; i < 20; i++) {
      Files.writeString(folder.resolve("small-" + i), "one line\n");
    }
    try (OutputStream large =
        new GZIPOutputStream(Files.newOutputStream(folder.resolve("large.gz")))) {
      large.write(
          IntStream.range(0, 20_000).mapToObj(i -> i + "\n").collect(joining()).getBytes(UTF_8));
    }
    hive().execute("CREATE DATABASE archive");
    hive()
        .execute(
            "CREATE EXTERNAL TABLE archive.logs (line STRING) LOCATION "
                + Sql.string(folder.toString()));
    hive().execute("CREATE TABLE archive.unused (id INT) CLUSTERED BY (id) INTO 2 BUCKETS");
    hive().execute("CREATE VIEW archive.recent AS SELECT * FROM archive.logs");

    Outcome outcome =
        unskew("doctor", "archive", "--file-size", "0.01", "--fail-above", "3", "--json");

    List<Diagnosis> tables = outcome.json(DoctorReport.class).tables();
    assertThat(tables)
        .extracting(Diagnosis::table)
        .containsExactly("archive.logs", "archive.unused");
    assertThat(causes(tables.get(0)))
        .containsExactly(Cause.UNEVEN_FILES, Cause.SMALL_FILES, Cause.UNSPLITTABLE_FILES);
    assertThat(tables.get(0).files().largestBytes())
        .isEqualTo(Files.size(folder.resolve("large.gz")));
    assertThat(outcome.exitCode()).isEqualTo(ExitCode.FINDING);
  }

  @Test
  void passesAnEvenTableInOneScanEvenWhereFilesMayNotBeListed() {
    TaskHistory history = TestServer.watchTasks();

    Outcome outcome = withoutListing("default.users", "--fail-above", "1.5");

    assertThat(outcome.text())
        .as(outcome.err())
        .contains("Nothing is uneven", "estimated from their rows", "Bytes per bucket");
    assertThat(outcome.exitCode()).isZero();
    assertThat(
            history.tasks().stream()
                .filter(task -> task.vertex().startsWith("Map"))
                .map(task -> task.dag() + task.vertex())
                .distinct())
        .hasSize(1);
  }

  @Test
  void namesAWrongKeyOrPartition() {
    assertThat(unskew("doctor", "default.users", "--key", "id").error())
        .contains("no column id", "user_id, name");
    assertThat(unskew("doctor", "default.users", "--partition", "day=1").error())
        .contains("no partition column day");
  }

  /**
   * In the first table, nearly all bytes belong to the rows that stay in the buckets. The second is
   * text, and becomes ORC.
   */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "notes | STORED AS PARQUET TBLPROPERTIES ('parquet.compression'='GZIP') | if(order_id % 3 > 0, 0, order_id), if(order_id % 3 > 0, '', md5(string(order_id)))",
        "flags | STORED AS TEXTFILE | order_id % 2, string(order_id)"
      })
  void measuresTheFileOfALayoutThatCompressesOtherwise(String name, String format, String values) {
    String table = "clinic." + name;
    hive()
        .execute(
            "CREATE TABLE %s (k BIGINT, note STRING) CLUSTERED BY (k) INTO 4 BUCKETS %s"
                .formatted(table, format));
    hive().execute("INSERT INTO %s SELECT %s FROM orders".formatted(table, values));

    Diagnosis diagnosis = examine(table);

    assertComesTrue(diagnosis.advice(), table + "_even");
    assertSizeComesTrue(diagnosis, table + "_even");
  }

  private static void assertSizeComesTrue(Diagnosis diagnosis, String built) {
    List<DataFile> files =
        hive()
            .query(
                "SELECT DISTINCT INPUT__FILE__NAME FROM " + built,
                row -> new DataFile(row.getString(1), 0, 0, false));
    assertThat(
            Collections.max(
                    FileSizes.listed(hive(), files).orElseThrow(),
                    Comparator.comparingLong(DataFile::bytes))
                .bytes())
        .isCloseTo(diagnosis.trialFile().bytes(), withinPercentage(10));
  }

  private static void assertComesTrue(Prediction prediction, String table) {
    prediction.statements().forEach(hive()::execute);
    Loads actual = rowsInFiles(table, prediction.bucketing().count());

    assertThat(actual).isEqualTo(prediction.rowsPerBucket());
    assertThat(actual.imbalance()).isLessThan(1.2);
  }

  /** Where Hive really put the rows. */
  private static Loads rowsInFiles(String table, int buckets) {
    return Loads.of(
        buckets,
        hive()
            .query(
                "SELECT INPUT__FILE__NAME, count(*) FROM " + table + " GROUP BY INPUT__FILE__NAME",
                row -> Map.entry(DataFile.bucketOf(row.getString(1)), row.getLong(2)))
            .stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue, Long::sum)));
  }

  private static Diagnosis examine(String... args) {
    return unskew(
            Stream.concat(Stream.of("doctor", "--json"), Stream.of(args)).toArray(String[]::new))
        .json(DoctorReport.class)
        .tables()
        .get(0);
  }

  /** As a user whom the server does not allow {@code dfs}. */
  private static Outcome withoutListing(String... args) {
    String url = TestServer.url() + "?hive.security.command.whitelist=set";
    return Outcome.of(
        Stream.concat(Stream.of("doctor", "--url", url), Stream.of(args)).toArray(String[]::new));
  }

  private static List<Cause> causes(Diagnosis table) {
    return table.findings().stream().map(Finding::cause).toList();
  }
}
