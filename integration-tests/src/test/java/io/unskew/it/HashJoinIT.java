package io.unskew.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The join that takes the merge join's place in the reducers of a join that is evened out. */
class HashJoinIT {
  private static final String FROM = " FROM orders o JOIN products p ON o.product = p.product";

  private final TestHive hive = Shop.open();

  /** With room for three rows, the best seller's and the NULL customer's take several passes. */
  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT *" + FROM + " AND o.amount > p.weight",
        "SELECT p.category, sum(o.amount)" + FROM + " GROUP BY p.category",
        "SELECT * FROM orders o LEFT JOIN customers c ON o.customer = c.customer",
        "SELECT count(*), sum(o.id * s.slot) FROM orders o JOIN (SELECT slot, IF(slot < 20, 7, slot) k FROM slots) s ON o.product_no = s.k",
        "SELECT * FROM orders o JOIN customers c ON o.customer <=> c.customer",
        "SELECT * FROM customers c RIGHT JOIN orders o ON o.customer <=> c.customer",
        "SELECT o.id FROM orders o LEFT SEMI JOIN products p ON o.product = p.product",
        "SELECT id, customer FROM orders o WHERE NOT EXISTS (SELECT 1 FROM customers c WHERE c.customer = o.customer)"
      })
  @Tag("long")
  void spillsWhatDoesNotFit(String sql) {
    Comparison tight =
        hive.withSiteSetting("unskew.admin.max.hash.table.bytes", "300", () -> hive.query(sql));

    assertThat(tight).runsAHashJoin();
    assertThat(tight.hooked().counter("ROWS_SPILLED")).isPositive();
  }

  /** Only the reader of a sorted edge fails its own task, and not the producers, on a bad node. */
  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void joinsVectorizedOverHivesOwnEdges(String remedy) {
    String forced = "unskew.remedy=" + remedy;
    Comparison comparison = hive.query(Shop.JOIN, forced);

    assertThat(comparison).runsAHashJoin().isCuredBy(remedy).isBalancedWithin(1.2);
    assertThat(comparison.hooked().counter("ROWS_SPILLED")).isZero();
    assertThat(hive.explain(Shop.JOIN, forced))
        .contains("Reducer 2 <- Map 1 (SIMPLE_EDGE), Map 3 (SIMPLE_EDGE)", "Row Packer")
        .containsPattern("Spilling Hash Join\\s+Execution mode: vectorized")
        .doesNotContain("Merge Join Operator");
  }

  @Test
  void tezCountsRowsAndNotBlocks() {
    Comparison salted = hive.query(Shop.JOIN, "unskew.remedy=salt");

    assertThat(salted).runsAHashJoin();
    assertThat(shuffled(salted.hooked()))
        .isEqualTo(shuffled(salted.stock()) + salted.hooked().counter("ROWS_COPIED"));
  }

  private static long shuffled(Outcome outcome) {
    return outcome.loads("Reducer 2").stream().mapToLong(Long::longValue).sum();
  }

  @Test
  void readsABigSideThatIsAUnion() {
    hive.once("returns", "CREATE TABLE returns STORED AS ORC AS SELECT id, customer FROM orders");
    assertThat(
            hive.query(
                "SELECT * FROM (SELECT id, customer FROM orders UNION ALL SELECT -id, customer FROM returns) o"
                    + " LEFT JOIN customers c ON o.customer = c.customer"))
        .runsAHashJoin();
  }

  @Test
  void writesSeveralTablesWithTrueStatistics() {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS light",
                    "DROP TABLE IF EXISTS heavy",
                    "CREATE TABLE light (id INT) STORED AS SEQUENCEFILE",
                    "CREATE TABLE heavy (id INT) STORED AS TEXTFILE"),
                "FROM (SELECT o.id, p.weight"
                    + FROM
                    + ") j INSERT INTO light SELECT id WHERE weight < 1 INSERT INTO heavy SELECT -id WHERE weight >= 1",
                "SELECT * FROM light UNION ALL SELECT * FROM heavy"))
        .runsAHashJoin();
    String rows =
        hive.run("SELECT count(*) FROM heavy", "hive.compute.query.using.stats=false").text();

    assertThat(hive.run("DESCRIBE FORMATTED heavy").text())
        .containsPattern("numRows\\s+" + rows + "\\s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void ranksWithinAComputedPartition(String remedy) {
    String sql =
        "SELECT * FROM (SELECT o.id, rank() OVER (PARTITION BY o.amount > p.weight ORDER BY o.id) r"
            + FROM
            + ") t WHERE r <= 3";
    assertThat(hive.query(sql, "unskew.remedy=" + remedy)).runsAHashJoin();
  }

  /** A batch with 1,024 copies of the best seller's manual would not fit in the heap. */
  @Test
  void joinsAVeryWideRow() {
    hive.once(
        "manuals",
        "CREATE TABLE manuals STORED AS ORC AS SELECT n, IF(n = 7, repeat('x', 5000000), 'y') manual FROM numbers WHERE n < 400");
    assertThat(
            hive.query(
                "SELECT sum(length(IF(o.id % 1000 = 0, m.manual, 'a'))) FROM orders o JOIN manuals m ON o.product_no = m.n",
                "unskew.remedy=salt", "mapreduce.job.reduces=4"))
        .runsAHashJoin();
  }

  @ParameterizedTest
  @CsvSource({
    "salt, VARCHAR(6), 10",
    "bypass, VARCHAR(6), 10",
    "salt, CHAR(5), 10",
    "salt, CHAR(6), 1"
  })
  void treatsTextThatIsNotUtf8AsTheMergeJoinDoes(
      String remedy, String type, int groups, @TempDir Path folder) throws IOException {
    Files.write(
        folder.resolve("names"),
        IntStream.range(0, 100).mapToObj(n -> n + "\1caf" + (char) (0xe0 + n % 10) + "x").toList(),
        ISO_8859_1);
    hive.execute(
        "DROP TABLE IF EXISTS latin",
        "CREATE EXTERNAL TABLE latin (n INT, name " + type + ") LOCATION '" + folder + "'");
    Comparison names =
        hive.query(
            "SELECT l.name, count(*) FROM orders o JOIN latin l ON o.product_no = l.n GROUP BY l.name",
            "unskew.remedy=" + remedy);

    assertThat(names).runsAHashJoin();
    assertThat(names.hooked().rows()).hasSize(groups);
  }

  @Test
  void canBeSwitchedOff() {
    assertThat(hive.query(Shop.JOIN, "unskew.hash.join=false"))
        .isEvenedOut()
        .says(
            "Hive's join, because a setting keeps a remedy from being tried (hash_join, by unskew.hash.join)");
    assertThat(hive.explain(Shop.JOIN, "unskew.hash.join=false"))
        .contains("Merge Join Operator")
        .doesNotContain("Row Packer");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "what follows it may depend on the order of its rows | SELECT o.id, rand(1) < 2" + FROM,
        "what follows it may depend on the order of its rows | SELECT o.id"
            + FROM
            + " SORT BY o.id",
        "it keeps or tests the rows of its smaller side | SELECT * FROM orders o FULL JOIN slots s ON IF(o.customer IS NULL, NULL, o.id) = s.slot",
        "its keys can be equal without having the same bytes | SELECT o.id FROM orders o JOIN products p ON CAST(o.product_no AS DOUBLE) = p.product_no"
      })
  void keepsTheMergeJoin(String reason, String sql) {
    assertThat(hive.query(sql)).isEvenedOut().says("Reducers run Hive's join, because " + reason);
  }
}
