package io.unskew.it.qtest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.unskew.it.QuickLocalFileSystem;
import io.unskew.it.TestHive;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Apache Hive's own query tests must give the same rows with the hook as without. They drop the
 * tables of other tests, so this class runs by itself.
 *
 * <p>{@code -Dhive.sources} names the folder of Hive's sources, and {@code -Dhive.queries} a
 * pattern for the files' names, such as {@code leadlag.q} or {@code perf/.*}.
 */
class HiveQueriesIT {
  private static final String SOURCES = System.getProperty("hive.sources", "");
  private static final String WANTED = System.getProperty("hive.queries", ".*");
  private static final Path QUERIES = Path.of(SOURCES, "ql/src/test/queries/clientpositive");

  /** The statements whose result SQL leaves open, by their file and line. */
  private static final Properties LEFT_OPEN = new Properties();

  private static final Map<String, Integer> TALLY = new TreeMap<>();
  private static Warehouse warehouse;

  @BeforeAll
  static void copyHivesData() throws IOException {
    assumeTrue(
        !SOURCES.isEmpty(),
        "Hive's own query tests need -Dhive.sources=<the folder of Hive 4.0.1's sources>");
    assertThat(QUERIES).as("Hive's query tests, under -Dhive.sources").isDirectory();
    warehouse =
        new Warehouse(
            TestHive.get(
                    Map.of(
                        "fs.file.impl",
                        QuickLocalFileSystem.class.getName(),
                        "tez.counters.max",
                        "10000",
                        "mapreduce.job.counters.max",
                        "10000"))
                .embedded(),
            Path.of(SOURCES));
    try (InputStream in = HiveQueriesIT.class.getResourceAsStream("left-open.properties")) {
      LEFT_OPEN.load(in);
    }
  }

  @TestFactory
  Stream<DynamicTest> filesWithAJoinAWindowADistinctOrAPartitionedWrite() throws IOException {
    try (Stream<Path> files = Files.list(QUERIES)) {
      return wanted(files.filter(file -> file.toString().endsWith(".q")).sorted()).stream()
          .map(file -> QueryFile.read(file, warehouse.folders, false))
          .filter(file -> !file.statements().isEmpty())
          .map(HiveQueriesIT::givesTheSameRows);
    }
  }

  @TestFactory
  Stream<DynamicTest> tpcDs() throws IOException {
    List<Path> files =
        wanted(
            IntStream.rangeClosed(1, 99)
                .mapToObj(number -> QUERIES.resolve("perf/query" + number + ".q")));
    if (!files.isEmpty()) {
      warehouse.addTpcDs();
    }
    return files.stream()
        .map(file -> givesTheSameRows(QueryFile.read(file, warehouse.folders, true)));
  }

  private static List<Path> wanted(Stream<Path> files) {
    return files.filter(file -> QUERIES.relativize(file).toString().matches(WANTED)).toList();
  }

  private static DynamicTest givesTheSameRows(QueryFile file) {
    return dynamicTest(
        file.name(),
        () -> {
          Map<String, Integer> tally = new TreeMap<>();
          List<String> problems = new ArrayList<>();
          new Replay(file, warehouse, tally)
              .problems()
              .forEach(
                  (statement, problem) -> {
                    String place = file + "/" + statement.line();
                    if (LEFT_OPEN.containsKey(place) && problem.contains("surplus rows")) {
                      tally.merge("differences that SQL leaves open", 1, Integer::sum);
                    } else {
                      problems.add(place + ": " + problem + "\n" + statement.sql());
                    }
                  });
          System.out.println(file + ": " + tally);
          tally.forEach((what, count) -> TALLY.merge(what, count, Integer::sum));
          assertThat(problems).isEmpty();
        });
  }

  @AfterAll
  static void printTheCounts() {
    TALLY.forEach((what, count) -> System.out.printf("%6d %s%n", count, what));
  }
}
