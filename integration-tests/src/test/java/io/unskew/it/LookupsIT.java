package io.unskew.it;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A key that comes from a small table joined earlier is sampled, however that table is stored. */
class LookupsIT {
  /** Half of the 2,000 slots lead to product number 7. */
  private static final String LINKS =
      "SELECT n AS slot, IF(n % 2 = 0, 7, 62 + n) AS product_no FROM numbers WHERE n < 2000";

  private final TestHive hive = Shop.open();

  private static String through(String links) {
    return "SELECT o.id, p.category FROM orders o LEFT JOIN %s l ON o.slot = l.slot LEFT JOIN products p ON l.product_no = p.product_no"
        .formatted(links);
  }

  @ParameterizedTest
  @CsvSource({
    "TEXTFILE, false, 1",
    "TEXTFILE, true, 3",
    "SEQUENCEFILE, true, 1",
    "RCFILE, false, 1",
    "AVRO, false, 1",
    "PARQUET, false, 3",
    "ORC, false, 80"
  })
  void loadsEachFormat(String format, boolean compressed, int files) {
    String table = "links_" + format + compressed;
    hive.run(
        "CREATE TABLE %s STORED AS %s AS %s DISTRIBUTE BY slot".formatted(table, format, LINKS),
        "hive.exec.compress.output=" + compressed,
        "mapreduce.job.reduces=" + files);

    assertThat(hive.explain(through(table))).containsPattern("hot keys: 1 \\(4[56]%");
  }

  @ParameterizedTest
  @ValueSource(strings = {"txt", "gz"})
  void takesNoHeaderOrFooterForData(String suffix) throws IOException {
    Path folder = Files.createDirectories(hive.embedded().home().resolve("framed_" + suffix));
    // Plain files are read in slices. Compressed ones are read in full only if they are short.
    int files = suffix.equals("gz") ? 8 : 2;
    for (int file = 0; file < files; file++) {
      // Read as data, these lines would make slot 1 lead to the hot product too.
      StringBuilder text = new StringBuilder("1,7,\n1,7,\n");
      for (int slot = file; slot < 2000; slot += files) {
        text.append("%d,%d,%s\n".formatted(slot, slot % 2 == 0 ? 7 : 62 + slot, "x".repeat(40)));
      }
      try (OutputStream plain = Files.newOutputStream(folder.resolve(file + "." + suffix));
          OutputStream out = suffix.equals("gz") ? new GZIPOutputStream(plain) : plain) {
        out.write((text + "1,7,\n".repeat(3)).getBytes(UTF_8));
      }
    }
    String table = "framed_" + suffix;
    hive.execute(
        ("CREATE EXTERNAL TABLE %s (slot INT, product_no INT, note STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','"
                + " LOCATION '%s' TBLPROPERTIES ('skip.header.line.count'='2', 'skip.footer.line.count'='3')")
            .formatted(table, folder),
        "ALTER TABLE %s UPDATE STATISTICS SET ('numRows'='2000', 'rawDataSize'='99999')"
            .formatted(table));

    assertThat(hive.query(through(table)))
        .isBalancedWithin(1.1)
        .says(table + ": a sample of 2,000 rows")
        .says("can become NULL, a sample of 20,000 rows");
  }

  @Test
  @Gives(Refusal.TOO_LARGE_TO_LOAD)
  void saysWhyALargeTableIsNotLoadedAndTakesAHintInstead() {
    hive.execute(
        "CREATE TABLE many_links STORED AS ORC AS SELECT n * 11 + i AS slot, IF((n + i) % 2 = 0, 7, 62 + n % 2000) AS product_no"
            + " FROM numbers LATERAL VIEW posexplode(split(space(10), ' ')) t AS i, blank",
        "ALTER TABLE many_links UPDATE STATISTICS SET ('numRows'='2000')");

    assertThat(hive.explain(through("many_links")))
        .contains(
            "its key comes from many_links, which is joined earlier, and "
                + Refusal.TOO_LARGE_TO_LOAD.reason());
    assertThat(hive.query(through("many_links") + " /* SKEWJOIN(l(product_no)((7))) */"))
        .isBalancedWithin(1.15);
  }

  @Test
  @Gives(Refusal.UNKNOWN_FORMAT)
  void saysWhenTheFormatIsTheCause() {
    hive.execute(
        "CREATE TABLE odd_links (slot INT, product_no INT) STORED AS INPUTFORMAT 'org.apache.hadoop.mapred.KeyValueTextInputFormat'"
            + " OUTPUTFORMAT 'org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat'",
        "INSERT INTO odd_links " + LINKS);

    assertThat(hive.explain(through("odd_links")))
        .contains("odd_links, which is joined earlier, and " + Refusal.UNKNOWN_FORMAT.reason());
  }

  @Test
  void keepsABoundedNumberOfKeysWhereJoinsMultiplyTheRows() {
    String sql =
        "SELECT o.id, p.category FROM orders o LEFT JOIN (SELECT n % 1999 AS slot, space(n % 1) AS blank FROM numbers WHERE n < 15992) e ON o.slot = e.slot"
            + " LEFT JOIN products p ON concat(o.product, e.blank) = p.product";

    // Each order becomes eight rows, and every second key is kept.
    assertThat(hive.explain(sql))
        .containsPattern("a sample of (79|80),\\d{3} rows")
        .containsPattern("hot keys: 1 \\((39|40)%");
  }
}
