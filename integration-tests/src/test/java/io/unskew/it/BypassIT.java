package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDF;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The remedy that keeps hot rows out of the shuffle. */
class BypassIT {
  private static final String FORCED = "unskew.remedy=bypass";
  private static final String FROM = " FROM orders o JOIN products p ON o.product = p.product";
  private static final String IN_THE_ORDER_WRITTEN = "hive.cbo.enable=false";
  private static final int BEST_SELLERS = 8000;

  private final TestHive hive = Shop.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT *" + FROM,
        "SELECT count(*)" + FROM,
        "SELECT o.id, p.weight" + FROM + " AND o.amount > p.weight",
        "SELECT upper(p.category), o.amount / 3" + FROM,
        "SELECT p.category, sum(o.amount), count(DISTINCT o.customer)"
            + FROM
            + " GROUP BY p.category",
        "SELECT p.category, avg(o.amount), size(collect_set(o.day))"
            + FROM
            + " GROUP BY p.category",
        "SELECT o.id, rank() OVER (PARTITION BY p.category ORDER BY o.id)" + FROM,
        "SELECT o.id, s.shift" + FROM + " JOIN slots s ON o.slot + p.weight = s.slot",
        "SELECT o.id, s.shift" + FROM + " FULL JOIN slots s ON o.slot * 1.5 + p.weight = s.slot",
        "SELECT o.id, p.category" + FROM + " ORDER BY o.id, p.category LIMIT 100",
        "SELECT * FROM orders o LEFT JOIN products p ON o.product = p.product",
        "SELECT * FROM products p RIGHT JOIN orders o ON o.product_no = p.product_no",
        "SELECT * FROM orders o LEFT JOIN (SELECT * FROM products WHERE weight > 1) p ON o.product = p.product",
        "SELECT o.id FROM orders o LEFT SEMI JOIN products p ON o.product = p.product",
        "SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM products p WHERE p.product = o.product)",
        "SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM products p WHERE p.product = o.product AND p.weight > 1)"
      })
  void joinsTheHotRowsWhereTheyAreScanned(String sql) {
    Comparison comparison = hive.query(sql, FORCED);

    assertThat(comparison).bypassesAtLeast(BEST_SELLERS).isBalancedWithin(1.2);
    assertThat(comparison.hooked().counter("ROWS_BYPASSED")).isLessThan(Shop.ORDERS);
  }

  @ParameterizedTest
  @ValueSource(strings = {"true", "false"})
  void feedsAJoinThatIsSaltedInTurn(String vectorized) {
    String sql = "SELECT o.id, s.shift" + FROM + " JOIN slots s ON p.product_no = s.slot";
    assertThat(
            hive.query(
                sql,
                FORCED,
                IN_THE_ORDER_WRITTEN,
                "hive.vectorized.execution.enabled=" + vectorized))
        .bypassesAtLeast(BEST_SELLERS)
        .changesJoins(2)
        .isBalancedWithin(1.2);
  }

  @ParameterizedTest
  @CsvSource({
    "JOIN slots s ON o.slot = s.slot, VectorReduceSinkObjectHashOperator",
    "DISTRIBUTE BY o.slot, Batches To Rows"
  })
  void hasANativeSinkOnlyForTheNextJoin(String next, String sink) {
    String sql = "VECTORIZATION OPERATOR SELECT o.slot, p.weight" + FROM + " " + next;

    String tail =
        hive.explain(sql, FORCED, IN_THE_ORDER_WRITTEN).split("Hot Key Join\\s+Execution", 2)[1];

    assertThat(
            tail.lines()
                .filter(line -> line.matches(".*(VectorReduceSink|Batches To Rows).*"))
                .findFirst())
        .hasValueSatisfying(line -> assertThat(line).endsWith(sink));
  }

  @Test
  void feedsBothSidesOfAJoin() {
    hive.once("returns", "CREATE TABLE returns STORED AS ORC AS SELECT id, customer FROM orders");
    String sql =
        "SELECT * FROM (SELECT o.id, p.weight"
            + FROM
            + ") a JOIN (SELECT r.id, s.shift FROM returns r LEFT JOIN slots s ON r.customer = s.slot) b ON a.id = b.id";
    assertThat(hive.query(sql, FORCED, IN_THE_ORDER_WRITTEN)).bypassesAtLeast(BEST_SELLERS + 6000);
  }

  @Test
  @Gives(Refusal.RUNTIME_FILTER_FOLLOWS)
  void leavesARuntimeFilterToTheReducers() {
    hive.once(
        "more numbers",
        "CREATE TABLE more_numbers STORED AS ORC AS SELECT n * 5 + i AS n FROM numbers LATERAL VIEW explode(array(0, 1, 2, 3, 4)) t AS i");
    String sql =
        "SELECT o.id" + FROM + " LEFT JOIN more_numbers n ON o.id = n.n WHERE p.weight < 3";
    assertThat(
            hive.query(
                sql,
                FORCED,
                "hive.tez.bigtable.minsize.semijoin.reduction=1",
                "hive.tez.dynamic.semijoin.reduction.threshold=-1000",
                "hive.exec.orc.split.strategy=BI"))
        .isEvenedOut()
        .says(Refusal.RUNTIME_FILTER_FOLLOWS.reason());
  }

  @Test
  void matchesNullSafeKeys() {
    assertThat(
            hive.query(
                "SELECT o.id, c.name FROM orders o JOIN customers c ON o.customer <=> c.customer",
                FORCED))
        .bypassesAtLeast(6000);
  }

  @Test
  void needsNoBroadcastForNullKeys() {
    String sql =
        "SELECT o.id, s.shift FROM orders o LEFT JOIN slots s ON IF(o.customer IS NULL, NULL, o.id) = s.slot";
    assertThat(hive.query(sql, FORCED)).bypassesAtLeast(6000).copiesNoRows();
    assertThat(hive.explain(sql, FORCED)).doesNotContain("BROADCAST_EDGE");
  }

  @Test
  void scansEachTableOnceAndAggregatesVectorizedBeforeAnyShuffle() {
    String plan =
        hive.explain("SELECT p.category, sum(o.amount)" + FROM + " GROUP BY p.category", FORCED);

    assertThat(plan.split("TableScan")).hasSize(3);
    assertThat(plan)
        .containsPattern(
            "(?s)Hot Key Join\\s+Execution mode: vectorized.*Group By Operator.*Map \\d.*Reducer 2");
  }

  @Test
  void computesHotRowsAsStockHiveDoesWhereVectorizedFunctionsDiffer() {
    String sql =
        "SELECT o.id, o.tiny + p.tiny > 0 FROM (SELECT *, CAST(100 + amount AS TINYINT) tiny FROM orders) o"
            + " JOIN (SELECT *, CAST(100 + weight AS TINYINT) tiny FROM products) p ON o.product = p.product";
    assertThat(hive.query(sql, FORCED)).bypassesAtLeast(BEST_SELLERS);
  }

  @Test
  void keepsEqualBinaryValuesInOneGroup() {
    hive.once(
        "blobs",
        "CREATE TABLE blobs STORED AS ORC AS SELECT IF(n % 5 < 2, 0, n) k, CAST(repeat('x', 1 + n % 7) AS BINARY) b FROM numbers");
    assertThat(
            hive.query(
                "SELECT o.b, count(*) FROM blobs o JOIN numbers n ON o.k = n.n GROUP BY o.b",
                FORCED))
        .bypassesAtLeast(8000);
  }

  @Test
  void givesTheHottestKeyTheValuesThatAShuffleWould() {
    // Vectorized, the tinyint overflows only in the sink; the other columns have NULLs.
    String sql =
        "SELECT o.*, p.weight, o.tiny < 0 FROM (SELECT product, id, CAST(amount AS TINYINT) * 30Y tiny, customer / 2D half, concat('c', customer) name FROM orders) o JOIN products p ON o.product = p.product";
    assertThat(hive.query(sql, FORCED, IN_THE_ORDER_WRITTEN)).bypassesAtLeast(BEST_SELLERS);
  }

  @Test
  void servesARowModeScan() {
    assertThat(hive.query(Shop.JOIN, FORCED, "hive.vectorized.execution.enabled=false"))
        .bypassesAtLeast(BEST_SELLERS);
  }

  @Test
  void writesBothBranchesToOneFolderWithTrueStatistics() {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS sold",
                    "CREATE TABLE sold (id INT, category STRING) PARTITIONED BY (day STRING) STORED AS ORC"),
                "INSERT OVERWRITE TABLE sold PARTITION (day = '2026-06-01') SELECT o.id, p.category"
                    + FROM,
                "SELECT * FROM sold",
                FORCED,
                "hive.merge.smallfiles.avgsize=0",
                "hive.stats.column.autogather=true"))
        .bypassesAtLeast(BEST_SELLERS);
    String rows =
        hive.run("SELECT count(*) FROM sold ", "hive.compute.query.using.stats=false").text();

    assertThat(hive.run("DESCRIBE FORMATTED sold PARTITION (day = '2026-06-01')").text())
        .containsPattern("numRows\\s+" + rows + "\\s");
  }

  @ParameterizedTest
  @ValueSource(strings = {"surrogate_key()", "task_and_row(o.id + p.weight)"})
  void givesEveryRowAnIdOfItsOwn(String id) {
    hive.once(
        "task_and_row",
        "CREATE TEMPORARY FUNCTION task_and_row AS '" + TaskAndRow.class.getName() + "'");
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS keyed",
                    "CREATE TABLE keyed (sk BIGINT, id INT, weight INT) STORED AS ORC"),
                "INSERT INTO keyed SELECT " + id + ", o.id, p.weight" + FROM,
                "SELECT id, weight, count(*) OVER (PARTITION BY sk) FROM keyed",
                FORCED,
                "hive.merge.smallfiles.avgsize=0"))
        .salts()
        .says("a function that follows it may depend on the task");
  }

  /** Numbers rows by their task, as users' functions do without declaring it. */
  @SuppressWarnings("deprecation") // The simple kind of function is enough.
  public static final class TaskAndRow extends UDF {
    private long rows;

    public long evaluate(int anything) {
      return MapredContext.get().getJobConf().getLong("mapred.task.partition", 0) << 32 | rows++;
    }
  }

  @Test
  void fallsBackToTheShuffleWhenTheHotRowsDoNotFit() {
    Comparison tight =
        hive.withSiteSetting(
            "unskew.admin.max.broadcast.bytes", "100", () -> hive.query(Shop.JOIN, FORCED));

    assertThat(tight).isEvenedOut();
    assertThat(tight.hooked().counter("ROWS_BYPASSED")).isZero();
    assertThat(tight.hooked().counter("ROWS_NOT_BYPASSED")).isGreaterThanOrEqualTo(BEST_SELLERS);
  }

  @Test
  @Gives(Refusal.BROADCAST_TOO_LARGE)
  void saltsWhenTheHotRowsMayNotFit() {
    assertThat(
            hive.withSiteSetting(
                "unskew.admin.max.broadcast.bytes", "300", () -> hive.query(Shop.JOIN)))
        .isBalancedWithin(1.1)
        .says("no bypass, because " + Refusal.BROADCAST_TOO_LARGE.reason());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "its big side's scan already feeds the next join | SELECT o.id, n.amount"
            + FROM
            + " JOIN orders n ON o.id + p.weight = n.id",
        "its keys can be equal without having the same bytes | SELECT o.id FROM orders o JOIN products p ON CAST(o.product_no AS DOUBLE) = p.product_no",
        "its dimension may differ when a task reruns | SELECT o.id FROM orders o JOIN (SELECT * FROM products WHERE rand() < 2) p ON o.product = p.product",
        "its two sides already depend on each other | SELECT o.id, p.c FROM orders o JOIN (SELECT product, count(*) c FROM orders GROUP BY product) p ON o.product = p.product"
      })
  void saltsWhatItCannotServe(String reason, String sql) {
    assertThat(hive.query(sql, FORCED)).isEvenedOut().says("by salt; no bypass, because " + reason);
  }
}
