package io.unskew.it;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.faults.SpyFileSystem;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The probe makes good use of its default time where each call to the file system is slow. */
class SlowStoreIT {
  private static final String DEFAULT_TIME = "unskew.probe.timeout.ms=2000";

  private final TestHive hive = Shop.open();

  @AfterEach
  void mendTheFileSystem() {
    SpyFileSystem.reset();
  }

  private static String joinOf(String table) {
    return "SELECT o.id, p.category FROM " + table + " o JOIN products p ON o.product = p.product";
  }

  /**
   * Joins all but a {@code little} of the table. A first run on that loads the readers' classes.
   */
  private String explainOnASlowStore(String table, String little, String... settings) {
    SpyFileSystem.reset();
    hive.explain(joinOf(table) + " WHERE " + little, settings);
    SpyFileSystem.interfere((operation, path) -> Thread.sleep(30));
    return hive.explain(
        joinOf(table) + " WHERE NOT (" + little + ")", TestHive.with(settings, DEFAULT_TIME));
  }

  @Tag("long")
  @ParameterizedTest
  @CsvSource({"ORC, false, 1000", "PARQUET, false, 100", "TEXTFILE, false, 100", "ORC, true, 100"})
  void curesATableOfManyPartitions(String format, boolean transactional, int partitions)
      throws IOException {
    String name = "store_" + format + transactional;
    String table = name + ".t";
    String[] settings = transactional ? WritesIT.TRANSACTIONS : new String[0];
    Path database = SpyFileSystem.newFolder(hive);
    Path folder = database.resolve("t");
    hive.execute("CREATE DATABASE %s MANAGEDLOCATION 'spy://%s'".formatted(name, database));
    hive.run(
        "CREATE TABLE %s (id INT, product STRING) PARTITIONED BY (part INT) STORED AS %s LOCATION 'spy://%s' TBLPROPERTIES ('transactional'='%s')"
            .formatted(table, format, folder, transactional),
        settings);
    for (int write = 0; write < (transactional ? 4 : 1); write++) {
      hive.run(
          "INSERT INTO %s PARTITION (part = 0) SELECT id, product FROM orders WHERE id < 500"
              .formatted(table),
          settings);
    }
    // Derby cannot take them in one statement.
    for (int first = 1; first <= partitions; first += 100) {
      hive.run(
          IntStream.range(first, first + 100)
              .mapToObj(part -> " PARTITION (part = " + part + ")")
              .collect(joining("", "ALTER TABLE " + table + " ADD", "")),
          settings);
    }
    fillPartitions(folder, partitions);

    assertThat(explainOnASlowStore(table, "o.part = 0", settings))
        .contains("reducers run:", "t: a sample of");
    if (format.equals("TEXTFILE")) {
      assertThat(
              explainOnASlowStore(
                  table,
                  "o.part = 0",
                  "hive.execution.engine=mr",
                  "mapreduce.job.reduces=-1",
                  "hive.exec.reducers.bytes.per.reducer=50000"))
          .contains("reducers run:", ": a sample of");
    }
  }

  private static void fillPartitions(Path table, int partitions) throws IOException {
    Path first = table.resolve("part=0");
    List<Path> files;
    try (Stream<Path> all = Files.walk(first)) {
      files = all.filter(Files::isRegularFile).toList();
    }
    for (int part = 1; part <= partitions; part++) {
      for (Path file : files) {
        Path copy = table.resolve("part=" + part).resolve(first.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.createLink(copy, file);
      }
    }
  }

  @Test
  void listsFewerFoldersWhereAllWouldTakeTooLong() {
    hive.execute(
        "CREATE TABLE distant (id INT, product STRING) PARTITIONED BY (part INT) STORED AS ORC LOCATION 'spy://%s'"
            .formatted(SpyFileSystem.newFolder(hive)),
        "INSERT INTO distant SELECT id, product, slot % 64 FROM orders");
    hive.explain(joinOf("distant") + " WHERE o.id >= 0");
    SpyFileSystem.interfere((operation, path) -> Thread.sleep(operation.equals("list") ? 600 : 0));

    assertThat(hive.explain(joinOf("distant"), DEFAULT_TIME))
        .containsPattern("hot keys: 1 \\(3[4-8]%");
  }

  @Test
  void seesTheEndOfOneLargeTextFile() {
    SpyFileSystem.create(
        hive,
        "one_text",
        "TEXTFILE",
        "SELECT i AS id, IF(n >= 16000, 'best-seller', concat('p', n)) AS product"
            + " FROM numbers LATERAL VIEW posexplode(split(space(19), ' ')) t AS i, blank");

    assertThat(explainOnASlowStore("one_text", "o.id < 0"))
        .containsPattern("hot keys: 1 \\((1[789]|2[012])%");
  }

  @Test
  void startsWithTheLargestTableAndReadsItOnceForAllItsKeys() {
    SpyFileSystem.create(hive, "lesser", "ORC", "SELECT * FROM orders WHERE id < 5000");
    SpyFileSystem.create(hive, "greater", "ORC", "SELECT * FROM orders");
    List<String> opened = new CopyOnWriteArrayList<>();
    SpyFileSystem.interfere(
        (operation, path) -> {
          if (operation.equals("open")) {
            opened.add(path.toString());
          }
        });
    hive.explain(joinOf("greater") + " WHERE o.id >= 0");
    List<String> forOneKey = List.copyOf(opened);
    opened.clear();

    String plan =
        hive.explain(
            String.join(
                " UNION ALL ",
                joinOf("lesser"),
                joinOf("greater"),
                "SELECT o.id, p.category FROM greater o JOIN products p ON o.product_no = p.product_no",
                "SELECT o.id, c.name FROM greater o LEFT JOIN customers c ON o.customer = c.customer"));

    assertThat(plan.split("reducers run:")).hasSize(5);
    assertThat(opened).startsWith(forOneKey.toArray(String[]::new));
    assertThat(opened).filteredOn(forOneKey::contains).isEqualTo(forOneKey);
  }

  @Test
  void tablesThatHangTakeNoTimeFromTheLargest() {
    SpyFileSystem.create(hive, "stuck", "ORC", "SELECT * FROM orders WHERE id < 5000");
    SpyFileSystem.interfere((operation, path) -> Thread.sleep(2500));
    String sql =
        IntStream.range(0, 6)
            .mapToObj(i -> joinOf("stuck") + " WHERE o.id > " + i + " UNION ALL ")
            .collect(joining("", "", Shop.JOIN.replace("o.product, ", "") + " WHERE o.id <> 78"));

    assertThat(hive.explain(sql, DEFAULT_TIME))
        .containsOnlyOnce("reducers run:")
        .contains("orders: a sample of 19,999 rows");
  }
}
