package io.unskew.cli.audit;

import static io.unskew.cli.TestServer.file;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.format.DateTimeFormatter.ISO_LOCAL_DATE_TIME;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.unskew.cli.Outcome;
import io.unskew.cli.TestServer;
import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.user.ExitCode;
import io.unskew.embedded.StagesAFault;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.GZIPOutputStream;
import org.assertj.core.data.Percentage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportIT {
  private static final String JOIN =
      "SELECT count(p.category) FROM orders o JOIN products p ON o.product_id = p.product_id WHERE o.order_id > %d AND o.country <> '%s'";

  /** As commit cd1bf68 wrote them. */
  private static final String VERSION_1 =
      """
      2026-06-01T02:00:00,001 {"explain":false,"tables":"sales, shops","vertex":"Reducer 2","applied":true,"query":"q1","remedy":"salt","detail":"the join of sales, shops in Reducer 2 is evened out by salt, because 1 key is hot. Hot keys: 1 (47%)","user":"etl"}
      2026-06-01T02:00:00,002 {"explain":false,"tables":"shops, <b>visits</b>","vertex":"Reducer 3","applied":false,"query":"q1","refusal":"LLAP","detail":"the join of shops, visits in Reducer 3 is left alone, because it runs on LLAP. Hot keys: 1 (47%)","user":"etl"}
      2026-06-01T02:00:00,003 {"explain":false,"tables":"a, b","vertex":"Reducer 4","applied":false,"query":"q1","refusal":"EVEN","detail":"the join of a, b in Reducer 4 is left alone, because its reducers are evenly loaded","user":"etl"}
      """;

  @TempDir private Path folder;

  /** The audit lines that a real server writes for a statement, dated to this day of June. */
  private static String night(int day, String sql, String... settings) throws IOException {
    int before = Files.readAllLines(TestServer.log()).size();
    try (HiveClient hive = TestServer.connect()) {
      Stream.of(settings).forEach(setting -> hive.execute("SET " + setting));
      hive.lines(sql);
    }
    return Files.readAllLines(TestServer.log()).stream()
        .skip(before)
        .filter(line -> line.contains("\"version\":2"))
        .map(
            line ->
                "2026-06-0" + day + "T03:00:00,000 " + line.substring(line.indexOf("{\"")) + "\n")
        .collect(joining());
  }

  @Test
  void groupsTheRunsOfAStatementAcrossRotatedLogs() throws IOException {
    try (Writer zipped =
        new OutputStreamWriter(
            new GZIPOutputStream(Files.newOutputStream(folder.resolve("unskew-audit.log.1.gz"))),
            UTF_8)) {
      zipped.write(night(1, JOIN.formatted(1, "XX")));
    }
    String last =
        night(
            2,
            JOIN.formatted(22, "YY").toLowerCase(Locale.ROOT),
            "unskew.probe.timeout.ms=0",
            "unskew.split=false");
    Files.writeString(
        folder.resolve("unskew-audit.log"),
        "\uFEFF" + last.replace("\n", "\r\n\r\n") + last.substring(0, 90));

    Outcome outcome = Outcome.of("report", folder.toString(), "--json");

    NightReport report = outcome.json(NightReport.class);
    assertThat(report.shuffles())
        .singleElement()
        .satisfies(
            join -> {
              assertThat(join.days())
                  .containsExactly(
                      Map.entry("2026-06-01", State.CURED), Map.entry("2026-06-02", State.SKEWED));
              assertThat(join.allRuns()).isEqualTo(2);
              assertThat(join.measured()).isGreaterThan(3);
              assertThat(join.cause()).contains("deadline");
            });
    assertThat(report.troubles()).extracting(Trouble::kind).containsExactly("deadline");
    assertThat(report.linesSkipped()).isEqualTo(1);
    assertThat(outcome.exitCode()).isEqualTo(ExitCode.FINDING);
    Outcome forFaults = Outcome.of("report", folder.toString(), "--fail-on", "fault");
    assertThat(forFaults.exitCode()).isZero();
    assertThat(forFaults.text()).contains("06-01 cured, 06-02 skewed");
  }

  @Test
  @StagesAFault
  void showsWhatWouldGainBesideItsMeasuredLoadAndNamesFaults() throws IOException {
    String log =
        night(1, JOIN.formatted(3, "ZZ"), "unskew.mode=advise")
            + night(1, JOIN.formatted(4, "ZZ") + " LIMIT 1", "unskew.min.rows=many");
    NightReport report = Outcome.of("report", file(log), "--json").json(NightReport.class);
    ShuffleSummary join = report.shuffles().get(0);
    assertThat(join.state()).isEqualTo(State.WOULD_GAIN);
    assertThat(join.measured()).isCloseTo(join.before(), Percentage.withPercentage(10));
    assertThat(join.after()).isLessThan(1.3);
    assertThat(report.troubles())
        .singleElement()
        .extracting(Trouble::detail)
        .asString()
        .contains("unskew.min.rows");
  }

  @Test
  void countsOnlyTheLastHoursIfAsked() throws IOException {
    LocalDateTime now = LocalDateTime.now(ZoneId.systemDefault());
    String log =
        VERSION_1
            .replace("2026-06-01T02:00:00,001", now.minusHours(23).format(ISO_LOCAL_DATE_TIME))
            .replace("2026-06-01T02:00:00,002", now.minusHours(25).format(ISO_LOCAL_DATE_TIME));
    Outcome lastDay = Outcome.of("report", file(log), "--json", "--hours", "24");

    assertThat(lastDay.json(NightReport.class).shuffles())
        .extracting(ShuffleSummary::vertex)
        .containsExactly("Reducer 2");
    assertThat(lastDay.exitCode()).isZero();
    assertThat(Outcome.of("report", file(log)).exitCode()).isEqualTo(ExitCode.FINDING);
    assertThat(Outcome.of("report", file(log), "--hours", "0").error()).contains("at least 1");
  }

  @Test
  void readsTheLinesOfVersion1() throws IOException {
    Path page = folder.resolve("page.html");
    NightReport report =
        Outcome.of("report", file(VERSION_1), "--json", "--html", page.toString())
            .json(NightReport.class);
    assertThat(report.shuffles())
        .extracting(ShuffleSummary::vertex, ShuffleSummary::state, ShuffleSummary::cause)
        .containsExactlyInAnyOrder(
            tuple("Reducer 2", State.HELPED, ""),
            tuple("Reducer 3", State.SKEWED, "it runs on LLAP"));
    assertThat(Files.readString(page)).contains("&lt;b&gt;visits");
  }

  @Test
  void refusesAFileThatIsNoAuditLog() {
    assertThat(Outcome.of("report", file("SELECT 1;\nSELECT 2;")).error())
        .contains("found no line of Unskew's audit log");
  }
}
