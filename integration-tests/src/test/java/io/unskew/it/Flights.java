package io.unskew.it;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * All flights that left New York in 2013, from the R package nycflights13 (Hadley Wickham, CC0).
 */
final class Flights {
  private Flights() {}

  /** Skips the calling test where the data is absent. */
  static TestHive open() {
    Path folder =
        Path.of(
            System.getProperty(
                "flights.dir", System.getProperty("root.dir") + "/../shared/data/nycflights13"));
    assumeTrue(
        Files.isDirectory(folder),
        "nycflights13 is not in " + folder + "; give its folder with -Dflights.dir");
    List<String> statements = new ArrayList<>();
    load(
        statements,
        folder.resolve("flights.csv.gz"),
        "month INT, day INT, dep_delay INT, carrier STRING, flight INT, tailnum STRING, origin STRING, dest STRING, distance INT");
    load(
        statements,
        folder.resolve("airports.csv"),
        "faa STRING, name STRING, lat DOUBLE, lon DOUBLE, alt INT");
    load(
        statements,
        folder.resolve("planes.csv"),
        "tailnum STRING, year INT, type STRING, manufacturer STRING, model STRING");
    statements.add(
        "CREATE TABLE makers STORED AS ORC AS SELECT manufacturer, count(*) AS fleet FROM planes GROUP BY manufacturer");
    return TestHive.get().once("flights", statements.toArray(String[]::new));
  }

  private static void load(List<String> statements, Path file, String columns) {
    String table = file.getFileName().toString().replaceAll("\\..*", "");
    statements.add(
        ("CREATE TABLE %s_csv (%s) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' NULL DEFINED AS 'NA'"
                + " TBLPROPERTIES ('skip.header.line.count'='1')")
            .formatted(table, columns));
    statements.add(
        "LOAD DATA LOCAL INPATH '%s' INTO TABLE %s_csv".formatted(file.normalize(), table));
    statements.add("CREATE TABLE %1$s STORED AS ORC AS SELECT * FROM %1$s_csv".formatted(table));
  }
}
