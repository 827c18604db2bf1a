package io.unskew.cli.report;

import static io.unskew.cli.TestServer.hive;
import static io.unskew.cli.TestServer.unskew;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.unskew.cli.Outcome;
import io.unskew.cli.TestServer;
import io.unskew.cli.doctor.DoctorReport;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.user.TextFiles;
import java.io.File;
import java.io.IOException;
import java.net.URLDecoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The page as a real browser lays it out. */
@Tag("long")
class HtmlPageIT {
  @TempDir private Path folder;

  record Measured(
      String text, int foreignElements, boolean overflows, List<List<Double>> columnHeights) {}

  @BeforeAll
  static void needsChromium() {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(File.pathSeparator))
            .anyMatch(bin -> Files.isExecutable(Path.of(bin, "chromium"))),
        "chromium is not on the PATH");
  }

  @Test
  void drawsTheBucketsToScaleAndKeepsAKeyAsText() throws Exception {
    String key = "<img src=x onerror=alert(1)> 中文";
    hive()
        .execute(
            "CREATE TABLE marked_up (name STRING, id BIGINT) CLUSTERED BY (name) INTO 8 BUCKETS");
    hive()
        .execute(
            "INSERT INTO marked_up SELECT if(order_id % 2 = 0, "
                + Sql.string(key)
                + ", order_id), order_id FROM orders");

    Loads rows =
        unskew("doctor", "default.marked_up", "--json", "--html", page())
            .json(DoctorReport.class)
            .tables()
            .get(0)
            .key()
            .rowsPerBucket();

    Measured measured = measure();
    assertThat(measured.text).contains(key, "CREATE EXTERNAL TABLE");
    List<Double> heights = measured.columnHeights.get(0);
    double tallest = Collections.max(heights);
    assertThat(tallest).isGreaterThan(100);
    for (int bucket = 0; bucket < 8; bucket++) {
      assertThat(heights.get(bucket) / tallest)
          .isCloseTo((double) rows.values().get(bucket) / rows.max(), within(0.01));
    }
  }

  @Test
  void drawsBeforeAndAfterOnOneScale() throws Exception {
    unskew("compare", TestServer.example("best-seller.sql"), "--html", page());

    List<List<Double>> charts = measure().columnHeights;
    assertThat(Collections.max(charts.get(1)))
        .isPositive()
        .isLessThan(Collections.max(charts.get(0)) / 2);
  }

  @Test
  void showsTheVerdictsOnOtherStepsThanJoins() throws Exception {
    unskew("explain", TestServer.example("other-skew.sql"), "--html", page());

    assertThat(measure().text).contains("cured by limit", "cured by stages", "it is watched");
  }

  @Test
  void showsANightsReport() throws Exception {
    hive()
        .lines(
            "SELECT count(p.category) FROM orders o JOIN products p ON o.product_id = p.product_id");
    Outcome.of("report", TestServer.log().toString(), "--html", page());

    assertThat(measure().text).contains("orders", "products", "cured");
  }

  private String page() {
    return folder.resolve("page.html").toString();
  }

  private Measured measure() throws IOException {
    Path harness =
        Files.writeString(
            folder.resolve("measure.html"), TextFiles.resource(getClass(), "measure.html"));
    Process browser =
        new ProcessBuilder(
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-background-networking",
                "--allow-file-access-from-files",
                "--user-data-dir=" + folder.resolve("profile"),
                "--timeout=60000",
                "--dump-dom",
                harness.toUri().toString())
            .redirectError(ProcessBuilder.Redirect.DISCARD)
            .start();
    String dom = new String(browser.getInputStream().readAllBytes(), UTF_8);
    Measured measured =
        new ObjectMapper()
            .readValue(
                URLDecoder.decode(StringUtils.substringBetween(dom, "MEASURED:", ":END"), UTF_8),
                Measured.class);
    assertThat(measured.foreignElements).isZero();
    assertThat(measured.overflows).isFalse();
    return measured;
  }
}
