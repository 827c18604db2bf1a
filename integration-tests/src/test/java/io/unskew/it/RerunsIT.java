package io.unskew.it;

import static io.unskew.it.Rerun.losing;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.exec.replay.AtomicCommit;
import io.unskew.hook.SkewJoinHook;
import io.unskew.it.faults.NaiveSaltHook;
import io.unskew.it.faults.Saboteur;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.mapjoin.MapJoinMemoryExhaustionError;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tasks and whole queries that run more than once. */
@Tag("long")
class RerunsIT {

  /** A vectorized rand() is seeded at compile time, and so repeats itself. */
  private static final String ROW_MODE = "hive.vectorized.execution.enabled=false";

  private static final String SELECT = "SELECT sabotage(o.id, p.weight), p.category FROM ";
  private static final String ON = " o JOIN products p ON o.product = p.product";
  private static final String FROM_A_REDUCER =
      "(SELECT o.id, o.product, o.amount FROM orders o JOIN slots s ON o.slot = s.slot)";

  private final TestHive hive = Shop.open().withBuiltIn("sabotage", Saboteur.class);

  @ParameterizedTest
  @CsvSource({"salt, true", "salt, false", "bypass, true", "bypass, false"})
  void aScanThatRerunsSendsItsRowsTheSameWay(String remedy, boolean hashJoin) {
    // The other keys are all different and stay in the shuffle, so that the reducers have rows to
    // work on.
    String sql =
        SELECT
            + "(SELECT id, IF(id % 5 < 2, product, concat('p', id)) product FROM orders)"
            + " o LEFT JOIN products p ON o.product = p.product";
    assertThat(
            losing(
                "Map 1",
                SkewJoinHook.class,
                sql,
                "unskew.remedy=" + remedy,
                "unskew.hash.join=" + hashJoin))
        .isEvenedOut()
        .says("by " + remedy)
        .says(hashJoin ? "run a hash join" : "run Hive's join");
  }

  @Test
  void aHashJoinThatRerunsSaltsItsRowsTheSameWay() {
    String sql =
        "SELECT sabotage(o.id, s.shift) FROM orders"
            + ON
            + " JOIN slots s ON p.product_no = s.slot";
    assertThat(losing("Reducer 2", SkewJoinHook.class, sql, "unskew.remedy=salt", ROW_MODE))
        .changesJoins(2)
        .runsAHashJoin();
  }

  @Test
  void aDimensionThatRerunsSendsItsCopiesTheSameWay() {
    assertThat(losing("Map 3", SkewJoinHook.class, SELECT + "orders" + ON)).isEvenedOut();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Map 3     | true  | SELECT product, uuid() version FROM products WHERE weight > 0",
        "Map 3     | false | SELECT product, uuid() version FROM products WHERE weight > 0",
        "Reducer 4 | true  | SELECT product, version FROM (SELECT product, uuid() version, row_number() OVER (PARTITION BY product ORDER BY category) n FROM products) t WHERE n = 1"
      })
  void allReducersSeeOneVersionOfACopiedRow(String producer, boolean hashJoin, String dimension) {
    String sql =
        // With so many rows, the best seller is spread over the reducers on both sides of the loss.
        "SELECT sabotage(o.id, p.version), o.product, p.version FROM (SELECT id, IF(id %% 5 > 0, 'best-seller', product) product FROM orders) o JOIN (%s) p ON o.product = p.product"
            .formatted(dimension);

    Comparison rerun =
        losing(producer, SkewJoinHook.class, sql, ROW_MODE, "unskew.hash.join=" + hashJoin);

    Map<String, Set<String>> versions =
        rerun.hooked().rows().stream()
            .map(row -> row.split("\t"))
            .collect(groupingBy(row -> row[1], Collectors.mapping(row -> row[2], toSet())));
    assertThat(versions.get("best-seller")).hasSize(1);
    assertThat(new Comparison(withoutLastColumn(rerun.stock()), withoutLastColumn(rerun.hooked())))
        .salts()
        .isBalancedWithin(1.1);
  }

  private static Outcome withoutLastColumn(Outcome outcome) {
    return outcome.withRows(
        outcome.rows().stream().map(row -> row.substring(0, row.lastIndexOf('\t'))).toList());
  }

  @Test
  void theKeptCopiesAreGoneWithTheStatement() throws IOException {
    String sql =
        "SELECT o.id, p.mean FROM orders o JOIN (SELECT product, avg(weight / 4D) mean FROM products GROUP BY product) p ON o.product = p.product";
    assertThat(hive.explain(sql)).contains("a rerun sends the first attempt's copies");
    assertThat(hive.query(sql)).salts();
    try (Stream<Path> scratch = Files.walk(hive.embedded().home().resolve("local-scratch"))) {
      assertThat(scratch).noneMatch(path -> path.toString().contains("unskew-copies"));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"uuid()", "CAST(rand() AS STRING)"})
  void aScanMayComputeOtherValuesWhenItReruns(String value) {
    String sql =
        "SELECT sabotage(o.id, o.noise, p.weight) FROM (SELECT *, "
            + value
            + " noise FROM orders)"
            + ON;

    assertThat(hive.explain(sql, "hive.cbo.enable=false")).contains("reducers in turns");
    assertThat(losing("Map 1", SkewJoinHook.class, sql, ROW_MODE)).isEvenedOut();
  }

  @Test
  void aReducerMayProduceItsRowsInAnotherOrder() {
    String sql = SELECT + FROM_A_REDUCER + ON;

    assertThat(hive.explain(sql, "hive.cbo.enable=false")).contains("by a hash of the row");
    assertThat(losing("Reducer 2", SkewJoinHook.class, sql)).isEvenedOut();
  }

  @Test
  void aScanThatRerunsSaltsItsBypassedRowsTheSameWay() {
    String sql =
        "SELECT sabotage(o.id, s.shift) FROM orders"
            + ON
            + " JOIN slots s ON p.product_no = s.slot";
    assertThat(losing("Map 1", SkewJoinHook.class, sql, "unskew.remedy=bypass"))
        .bypassesAtLeast(8000)
        .changesJoins(2);
  }

  @Test
  void aReducerMayProduceIdenticalRowsInAnotherOrder() {
    String sql = "SELECT sabotage(p.category, o.product) FROM " + FROM_A_REDUCER + ON;

    assertThat(hive.explain(sql, "hive.cbo.enable=false")).contains("since the rows are identical");
    assertThat(losing("Reducer 2", SkewJoinHook.class, sql)).isEvenedOut();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT id, product, uuid() noise FROM " + FROM_A_REDUCER + " r)",
        "(SELECT id, product, sum(amount / 7D) noise FROM orders GROUP BY id, product)"
      })
  void aReducerMayComputeOtherValuesWhenItReruns(String input) {
    String sql = "SELECT sabotage(o.id, o.noise, p.weight) FROM " + input + ON;

    assertThat(hive.explain(sql, "hive.cbo.enable=false")).contains("by task");
    assertThat(losing("Reducer 2", SkewJoinHook.class, sql, ROW_MODE)).isEvenedOut();
  }

  @Test
  void theseTestsCatchARandomSalt() {
    String byHand =
        SELECT
            + "(SELECT *, IF(product = 'best-seller', CAST(rand() * 64 AS INT), 0) salt FROM orders) o"
            + " JOIN (SELECT * FROM products LATERAL VIEW posexplode(split(space(63), ' ')) t AS salt, blank) p"
            + " ON o.product = p.product AND o.salt = p.salt";
    assertThat(
            losing("Map 1", SkewJoinHook.class, byHand, "unskew.mode=off", ROW_MODE)
                .difference()
                .size())
        .isPositive();
  }

  @Test
  void theseTestsCatchACounterBehindAReducer() {
    assertThat(
            losing("Reducer 2", NaiveSaltHook.class, SELECT + FROM_A_REDUCER + ON)
                .difference()
                .size())
        .isPositive();
  }

  @ParameterizedTest
  @ValueSource(strings = {"salt", "bypass"})
  void aQueryThatHiveExecutesAgainIsProbedAgain(String remedy) {
    String sql =
        SELECT
            + "(SELECT id, IF(id % 5 < 2, product, concat('p', id)) product FROM orders) o LEFT JOIN products p ON o.product = p.product";
    Saboteur.arm(() -> {});
    Outcome stock = hive.run(sql, "unskew.mode=off");
    Saboteur.arm(
        () -> {
          throw new MapJoinMemoryExhaustionError("staged for a test");
        });
    Outcome twice =
        hive.run(
            sql,
            "unskew.remedy=" + remedy,
            "hive.query.reexecution.enabled=true",
            "hive.query.reexecution.always.collect.operator.stats=true");

    assertThat(new Comparison(stock, twice)).changesJoins(2).returnsTheSameRowsAsStockHive();
  }

  @Test
  void aPreparedStatementIsProbedWhenItIsExecuted() {
    // Even without the hook, Hive 4.0.1 executes a prepared join only on MapReduce, and only once.
    String engine = "hive.execution.engine=mr";
    Outcome stock = hive.run(Shop.JOIN + " WHERE o.amount < 5", "unskew.mode=off");

    assertThat(
            hive.run("PREPARE cheap FROM " + Shop.JOIN + " WHERE o.amount < ?", engine).messages())
        .isEmpty();
    assertThat(new Comparison(stock, hive.run("EXECUTE cheap USING 5", engine))).isEvenedOut();
  }

  @Test
  void aMaterializedCteIsSampledOnceItIsWritten() {
    String sql =
        "WITH c AS (SELECT id, product FROM orders WHERE amount > 1) SELECT c.id, p.category FROM c JOIN products p ON c.product = p.product"
            + " UNION ALL SELECT max(id), 'last' FROM c";
    assertThat(
            hive.query(
                sql,
                "hive.optimize.cte.materialize.threshold=1",
                "hive.optimize.cte.materialize.full.aggregate.only=false"))
        .isEvenedOut()
        .says("c: a sample of");
  }

  @Test
  @Gives(Refusal.COPIES_MAY_DIFFER)
  void copiesNoRowsThatMayDifferWhereOneVersionCannotBeKept() {
    String sql =
        "SELECT o.id, p.id FROM orders o JOIN (SELECT product, uuid() id FROM products) p ON o.product = p.product";

    assertThat(hive.verdicts(sql, "hive.execution.engine=mr"))
        .contains(Refusal.COPIES_MAY_DIFFER.reason());
    assertThat(
            AtomicCommit.worksIn(
                new org.apache.hadoop.fs.Path("s3a://bucket/scratch"), hive.session().conf()))
        .isFalse();
  }

  @Test
  void trustsNoLocalFolderOnACluster() {
    org.apache.hadoop.fs.Path local = new org.apache.hadoop.fs.Path("file:/scratch");
    HiveConf onACluster = new HiveConf(hive.session().conf());
    onACluster.set("tez.local.mode", "false");

    assertThat(AtomicCommit.worksIn(local, hive.session().conf())).isTrue();
    assertThat(AtomicCommit.worksIn(local, onACluster)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Map 1", "Map 3"})
  void aSplitJoinSurvivesTheLossOfEitherSide(String producer) {
    Clicks.open();
    String sql =
        "SELECT sabotage(c.id, m.name) FROM clicks c JOIN members m ON same(c.member) = m.member";
    Comparison rerun = losing(producer, SkewJoinHook.class, sql, Clicks.MANY_TASKS);
    assertThat(rerun).returnsTheSameRowsAsStockHive();
    assertThat(rerun.hooked().splitVertices()).hasSize(1);
  }

  @Test
  void allPartsOfASplitJoinSeeOneVersionOfACopiedRow() {
    Clicks.open();
    String sql =
        "SELECT DISTINCT sabotage(m.version, c.id), c.member FROM clicks c JOIN (SELECT member, version FROM (SELECT member, uuid() version, row_number() OVER (PARTITION BY member ORDER BY name) n FROM members) t WHERE n = 1) m ON same(c.member) = m.member";
    Saboteur.arm(hive.embedded(), "Reducer 2");
    Outcome rerun =
        hive.run(
            sql,
            TestHive.with(
                Clicks.MANY_TASKS,
                ROW_MODE,
                "hive.cbo.enable=false",
                "tez.runtime.shuffle.fetch.failures.limit=1"));
    assertThat(rerun.splitVertices()).hasSize(1);
    assertThat(rerun.tasks())
        .anyMatch(task -> task.vertex().equals("Reducer 2") && task.attempt().endsWith("_1"));
    assertThat(rerun.rows()).filteredOn(row -> row.endsWith("\t0")).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "limit      | SELECT sabotage(id, n) FROM (SELECT id, row_number() OVER (PARTITION BY member ORDER BY id DESC) n FROM clicks) t WHERE n <= 2",
        "ranges     | SELECT id, sabotage(concat(sum(paid) OVER (w ROWS UNBOUNDED PRECEDING), ' ', lag(id) OVER w)) FROM clicks WINDOW w AS (PARTITION BY member ORDER BY id)",
        "outer_salt | SELECT m.member, sabotage(c.id, m.member) FROM clicks c RIGHT JOIN members m ON m.member = c.member AND c.id < m.member"
      })
  void otherRemediesSurviveAScanThatReruns(String remedy, String sql) {
    Clicks.open();
    assertThat(losing("Map 1", SkewJoinHook.class, sql, ROW_MODE)).isCuredBy(remedy);
  }

  @Test
  void theReducerThatEmitsTheUnmatchedCopiesDoesSoAgainWhenItReruns() {
    Clicks.open();
    String sql =
        "SELECT member, sabotage(count(*)) FROM (SELECT m.member % 50 member FROM clicks c RIGHT JOIN members m ON m.member = c.member AND c.id < m.member) t GROUP BY member";
    assertThat(losing("Reducer 2", SkewJoinHook.class, sql, ROW_MODE)).isCuredBy("outer_salt");
  }
}
