package io.unskew.it;

import static io.unskew.it.Shop.JOIN;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each refusal on a plan that is compiled but not run. One that has no example here must have a
 * test that {@link Gives} it.
 */
class RefusalsIT {
  private static final String FROM = " FROM orders o JOIN products p ON o.product = p.product";
  private static final String AS_WRITTEN = "hive.cbo.enable=false";
  private static final String BYPASS = "unskew.remedy=bypass";
  private static final String MAP_JOINS = "hive.auto.convert.join=true";

  private final TestHive hive =
      Shop.open()
          .once(
              "refusals",
              "CREATE TEMPORARY FUNCTION own_function AS '"
                  + SamplingIT.Witness.class.getName()
                  + "'",
              "CREATE TABLE by_day (id INT) PARTITIONED BY (day STRING) STORED AS ORC",
              "CREATE TABLE handled (id INT) STORED BY 'org.apache.hadoop.hive.ql.metadata.DefaultStorageHandler'",
              "CREATE TABLE few_ids (id INT) STORED AS ORC",
              "CREATE TABLE left_buckets (id INT, name STRING) CLUSTERED BY (id) SORTED BY (id) INTO 2 BUCKETS STORED AS ORC",
              "INSERT INTO left_buckets SELECT n, n FROM numbers",
              "CREATE TABLE right_buckets LIKE left_buckets",
              "INSERT INTO right_buckets SELECT n, n FROM numbers",
              "CREATE TABLE no_files (product STRING) STORED AS ORC",
              "ALTER TABLE no_files UPDATE STATISTICS SET ('numRows'='50000', 'rawDataSize'='5000000')");

  private record Example(String sql, String... settings) {}

  private static Optional<Example> of(String sql, String... settings) {
    return Optional.of(new Example(sql, settings));
  }

  /** Joins products on the column k of a subquery. */
  private static Optional<Example> keyedBy(String subquery, String... settings) {
    return of(
        "SELECT p.weight FROM (" + subquery + ") o JOIN products p ON o.k = p.product", settings);
  }

  /**
   * Empty where it takes a fault, a server's setting or another runtime, which another test sets
   * up.
   */
  private static Optional<Example> exampleOf(Refusal refusal) {
    return switch (refusal) {
      case SMALL -> of(JOIN, "unskew.min.rows=1000000");
      case EVEN -> of("SELECT o.id FROM orders o JOIN slots s ON o.slot = s.slot");
      case AGGREGATED_FIRST -> of("SELECT product, count(*) FROM orders GROUP BY product");
      case BUCKET_JOIN ->
          of(
              "SELECT l.id FROM left_buckets l JOIN right_buckets r ON l.id = r.id",
              MAP_JOINS,
              "hive.auto.convert.join.noconditionaltask.size=1",
              "hive.auto.convert.sortmerge.join=true");

      case PART_OF_THE_QUERY ->
          of(
              "SELECT x FROM (SELECT slot, x FROM orders LATERAL VIEW stack(2, id, 1) t AS x) o JOIN slots s ON o.slot = s.slot");
      case KEY_FROM_USERS_FUNCTION -> keyedBy("SELECT own_function(product) k FROM orders");
      case KEY_NOT_DETERMINISTIC -> keyedBy("SELECT concat(product, rand()) k FROM orders");
      case KEY_FROM_OUTSIDE ->
          keyedBy("SELECT reflect('java.lang.String', 'valueOf', id) k FROM orders");
      case KEY_FROM_AGGREGATE -> keyedBy("SELECT max(product) k FROM orders GROUP BY id");
      case KEY_FROM_WINDOW ->
          keyedBy("SELECT lag(product) OVER (PARTITION BY slot ORDER BY id) k FROM orders");
      case KEY_FROM_LATERAL_VIEW ->
          keyedBy("SELECT k FROM orders LATERAL VIEW stack(2, product, day) t AS k");
      case KEY_FROM_TABLE_FUNCTION -> keyedBy("SELECT stack(2, product, day) AS (k) FROM orders");
      case KEY_FROM_SCRIPT -> keyedBy("SELECT TRANSFORM(product) USING 'cat' AS k FROM orders");
      case KEY_FROM_VIRTUAL_COLUMN -> keyedBy("SELECT INPUT__FILE__NAME k FROM orders");
      case KEY_UNTRACED ->
          keyedBy(
              "SELECT concat(l.name, r.name) k FROM left_buckets l JOIN right_buckets r ON l.id = r.id",
              MAP_JOINS,
              "hive.auto.convert.join.noconditionaltask.size=1",
              "hive.auto.convert.sortmerge.join=true");
      case NO_FILES -> keyedBy("SELECT product k FROM no_files");
      case DEADLINE -> of(JOIN, "unskew.probe.timeout.ms=0");
      default -> ofTheSalt(refusal);
    };
  }

  private static Optional<Example> ofTheSalt(Refusal refusal) {
    return switch (refusal) {
      case NO_KEYS ->
          of(
              "SELECT o.id FROM orders o, slots s",
              "hive.tez.cartesian-product.enabled=false",
              "hive.strict.checks.cartesian.product=false");
      case TOTAL_ORDER ->
          of(
              "CREATE TABLE in_order STORED AS RCFILE AS SELECT id FROM orders ORDER BY amount",
              "hive.remove.orderby.in.subquery=false");
      case USERS_ORDER ->
          of(
              "SELECT id, sum(amount) OVER (PARTITION BY product ORDER BY id) FROM orders DISTRIBUTE BY id");
      case MERGED_SHUFFLE ->
          of(
              "SELECT id, sum(amount) OVER (PARTITION BY product, id) FROM (SELECT * FROM orders DISTRIBUTE BY product) t",
              AS_WRITTEN,
              "hive.optimize.reducededuplication.min.reducer=1",
              "hive.default.nulls.last=false",
              "hive.remove.orderby.in.subquery=false");
      case UNKNOWN_SHAPE -> of("SELECT id FROM noop(ON orders PARTITION BY product ORDER BY id)");
      case SHARED_SHUFFLE ->
          of(
              "SELECT a.product, a.n, p.weight FROM (SELECT product, count(*) n FROM orders GROUP BY product) a JOIN products p ON a.product = p.product",
              "hive.execution.engine=mr",
              "hive.optimize.correlation=true");

      case NO_REMEDY -> of("SELECT id, product FROM orders DISTRIBUTE BY product");
      case HOT_SIDE_STAYS_TOGETHER ->
          of(
              "SELECT o.id FROM products p LEFT JOIN orders o ON o.product = p.product AND o.amount > p.weight");

      case SMALL_FILES -> of("INSERT INTO few_ids SELECT o.id" + FROM, BYPASS);
      case KEY_MUST_STAY ->
          of(
              "SELECT o.id FROM orders o JOIN products p ON IF(o.id % 50 > 0, CAST('NaN' AS DOUBLE), o.product_no) = p.product_no");
      case NO_GAIN ->
          of(
              "SELECT o.id FROM orders o JOIN (SELECT IF(slot < 40, 1, slot + 10) k FROM slots) s ON IF(o.id % 3 = 0, 1, o.product_no) = s.k");
      default -> ofUnskewsJoins(refusal);
    };
  }

  private static Optional<Example> ofUnskewsJoins(Refusal refusal) {
    return switch (refusal) {
      case NOT_ON_TEZ -> of(JOIN, "hive.execution.engine=mr");
      case MANY_INPUTS ->
          of(
              JOIN + " JOIN products q ON o.product = q.product",
              "hive.merge.nway.joins=true",
              AS_WRITTEN);
      case ALREADY_HASH_JOIN ->
          of(
              JOIN,
              MAP_JOINS,
              "hive.auto.convert.join.noconditionaltask.size=100000",
              "hive.optimize.dynamic.partition.hashjoin=true",
              "hive.exec.reducers.bytes.per.reducer=200000");
      case FURTHER_CONDITIONS ->
          of(
              "INSERT INTO few_ids SELECT o.id FROM products p RIGHT JOIN orders o ON o.product = p.product AND o.amount > p.weight",
              AS_WRITTEN,
              "hive.merge.smallfiles.avgsize=0");
      case KEYS_EQUAL_BY_VALUE ->
          of(
              "SELECT o.id FROM orders o JOIN products p ON CAST(o.product_no AS DOUBLE) = p.product_no");
      case COMPLEX_KEY ->
          of("SELECT rank() OVER (PARTITION BY product ORDER BY array(id)) FROM orders");
      case DIMENSION_IS_UNION ->
          of(
              "SELECT o.id FROM orders o JOIN (SELECT product FROM products UNION ALL SELECT name FROM customers) p ON o.product = p.product");
      case PART_OF_UNION -> of("SELECT o.id" + FROM + " UNION ALL SELECT slot FROM slots");
      case TRANSACTIONAL_WRITE ->
          of(
              "CREATE TRANSACTIONAL TABLE never STORED AS ORC AS " + JOIN,
              "hive.support.concurrency=true",
              "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager");
      case HANDLER_WRITE -> of("INSERT INTO handled SELECT o.id" + FROM);
      case DYNAMIC_PARTITIONS ->
          of(
              "INSERT INTO by_day SELECT o.id, o.day" + FROM,
              "hive.optimize.sort.dynamic.partition.threshold=-1",
              "hive.merge.smallfiles.avgsize=0");
      case MAP_JOIN_FOLLOWS ->
          of(
              JOIN
                  + " JOIN (SELECT slot FROM slots WHERE slot < 0 AND shift = 1 UNION ALL SELECT n FROM numbers WHERE n = 1 AND n % 2 = 1 AND n % 3 = 1 AND n % 5 = 1) s ON o.slot + p.weight = s.slot",
              MAP_JOINS,
              "hive.auto.convert.join.noconditionaltask.size=100000",
              AS_WRITTEN);
      case LIMIT_FOLLOWS -> of(JOIN + " LIMIT 100000");

      default -> ofTheChoice(refusal);
    };
  }

  private static Optional<Example> ofTheChoice(Refusal refusal) {
    return switch (refusal) {
      case TOO_MANY_MATCHES ->
          of(
              "SELECT o.id FROM orders o JOIN (SELECT IF(slot < 40, 7, slot + 10) k FROM slots) s ON o.product_no = s.k");
      case BIG_SIDE_IS_UNION ->
          keyedBy("SELECT product k FROM orders UNION ALL SELECT name FROM customers");
      case BIG_SIDE_IS_SHUFFLED ->
          keyedBy("SELECT product k FROM orders o JOIN slots s ON o.slot = s.slot", AS_WRITTEN);
      case TASK_DEPENDENT_FUNCTION -> of("SELECT own_function(concat(o.day, p.category))" + FROM);
      case DIMENSION_MAY_DIFFER ->
          of(
              "SELECT o.id FROM orders o JOIN (SELECT * FROM products WHERE rand() < 2) p ON o.product = p.product");
      case SIDES_DEPEND ->
          of(
              "SELECT o.id, p.c FROM orders o JOIN (SELECT product, count(*) c FROM orders GROUP BY product) p ON o.product = p.product");
      case FEEDS_HASH_JOIN ->
          of(
              "SELECT n.n FROM numbers n JOIN (SELECT o.id"
                  + FROM
                  + " WHERE o.id + p.weight = 5 AND o.id - p.weight = 3 AND o.id * p.weight = 4 AND o.id % p.weight = 0 AND o.id DIV p.weight = 4 AND o.id & p.weight = 0) j ON n.n = j.id",
              MAP_JOINS,
              "hive.auto.convert.join.noconditionaltask.size=100000",
              AS_WRITTEN);
      case SCAN_FEEDS_NEXT_JOIN ->
          of("SELECT o.id, n.amount" + FROM + " JOIN orders n ON o.id + p.weight = n.id");
      case SWITCHED_OFF -> of(JOIN, "unskew.hash.join=false");
      case SMALL_SIDE_KEPT ->
          of(
              "SELECT * FROM orders o FULL JOIN slots s ON IF(o.customer IS NULL, NULL, o.id) = s.slot");
      case MULTIPLIES ->
          of(
              "SELECT a.n FROM (SELECT n, IF(n < 900, 0, n) k FROM numbers) a LEFT JOIN (SELECT n, IF(n < 800, 0, n) k FROM numbers WHERE n < 9000) b ON a.k = b.k AND a.n < b.n");
      case ORDER_MATTERS -> of("SELECT o.id, rand(1) < 2" + FROM);
      case NOT_ASKED_FOR -> of(JOIN, "unskew.remedy=salt");
      case COSTS_MORE -> of(JOIN);
      case LESS_EVEN ->
          of("SELECT o.id FROM products p LEFT JOIN orders o ON o.product = p.product");
      default -> ofOtherSteps(refusal);
    };
  }

  private static Optional<Example> ofOtherSteps(Refusal refusal) {
    String hidden = "SELECT own_function(product) k FROM orders";
    return switch (refusal) {
      case DECIDED_LATER ->
          of(
              "INSERT INTO by_day SELECT id, IF(id % 9 > 0, 'hot', day) FROM orders",
              "hive.optimize.sort.dynamic.partition.threshold=1");
      case ARGUMENT_READS_OTHER_ROWS ->
          of("SELECT sum(id - lag(id, 1)) OVER (PARTITION BY product ORDER BY id) FROM orders");
      case FRAME_TOO_WIDE ->
          of(
              "SELECT sum(id) OVER (PARTITION BY product ORDER BY id RANGE 5 PRECEDING) FROM orders");
      case INEXACT_IN_PARTS ->
          of(
              "SELECT sum(id / 3D) OVER (PARTITION BY product ORDER BY id ROWS 5 PRECEDING) FROM orders");
      case LOOKS_AT_LATER_ROWS ->
          of(
              "SELECT * FROM (SELECT row_number() OVER w n, lead(id) OVER w l, ntile(2) OVER w h FROM orders WINDOW w AS (PARTITION BY product ORDER BY id)) t WHERE n = 1");
      case NO_JAR_IN_THE_MASTER ->
          keyedBy(hidden, "tez.local.mode=false", "hive.server2.tez.use.external.sessions=true");
      case ONE_REDUCER -> keyedBy(hidden, "mapreduce.job.reduces=1");
      case NEXT_VERTEX_CANNOT_WAIT ->
          of(
              "SELECT j.weight, s.slot FROM (" + keyedBy(hidden).get().sql() + ") j, slots s",
              AS_WRITTEN,
              "hive.strict.checks.cartesian.product=false",
              "hive.tez.cartesian-product.enabled=true");
      case NEEDS_WHOLE_PARTITION ->
          of("SELECT ntile(4) OVER (PARTITION BY product ORDER BY id) FROM orders");
      case NOT_NEEDED ->
          of(
              "SELECT * FROM (SELECT id, rank() OVER (PARTITION BY product ORDER BY id) n FROM orders) t WHERE n < 2000",
              AS_WRITTEN);
      case TOO_MANY_RANKS ->
          of("SELECT dense_rank() OVER (PARTITION BY product ORDER BY id) FROM orders");
      case TIES_WOULD_BE_MIXED ->
          of(
              "INSERT INTO few_ids SELECT lag(o.id) OVER (PARTITION BY o.product ORDER BY o.slot) + s.shift FROM orders o JOIN slots s ON o.slot = s.slot",
              MAP_JOINS,
              "hive.merge.smallfiles.avgsize=0");
      case HIVE_MISPLACES_FRAMES ->
          of("SELECT sum(id) OVER (PARTITION BY product ORDER BY id / 2D) FROM orders");
      case ORDER_UNKNOWN ->
          of(
              "SELECT row_number() OVER (PARTITION BY product ORDER BY INPUT__FILE__NAME) FROM orders");
      case ROWS_MAY_DIFFER ->
          of(
              "SELECT rank() OVER (PARTITION BY product ORDER BY id), u FROM (SELECT *, uuid() u FROM orders) o",
              AS_WRITTEN);
      case AGGREGATE_CANNOT_MERGE ->
          of(
              "SELECT product, count(DISTINCT id), size(collect_set(DISTINCT day)) FROM orders GROUP BY product");
      default -> Optional.empty();
    };
  }

  @ParameterizedTest
  @EnumSource
  void isGivenWhereItApplies(Refusal refusal) throws IOException {
    Optional<Example> example = exampleOf(refusal);
    if (example.isPresent()) {
      assertThat(hive.verdicts(example.get().sql(), example.get().settings()))
          .contains("because " + refusal.reason());
    } else {
      assertThat(
              otherTests()
                  .anyMatch(source -> source.contains("\n  @Gives(Refusal." + refusal + ")")))
          .as("another test gives %s", refusal)
          .isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "(ntile)                             | SELECT ntile(4) OVER (PARTITION BY product ORDER BY id) FROM orders",
        "(sum over a RANGE with a distance)  | SELECT sum(id) OVER (PARTITION BY product ORDER BY id RANGE 5 PRECEDING) FROM orders",
        "(lag)                               | SELECT sum(id - lag(id, 1)) OVER (PARTITION BY product ORDER BY id) FROM orders",
        "(collect_set)                       | SELECT product, count(DISTINCT id), size(collect_set(DISTINCT day)) FROM orders GROUP BY product",
        "(uuid)                              | SELECT product, count(DISTINCT u), count(DISTINCT id) FROM (SELECT *, uuid() u FROM orders) o GROUP BY product",
        "(own_function)                      | SELECT p.weight FROM orders o JOIN products p ON own_function(o.product) = p.product",
        "(double)                            | SELECT sum(id) OVER (PARTITION BY CAST(product_no AS DOUBLE) ORDER BY id) FROM orders",
        "the sort of orders in Reducer 2     | CREATE TABLE in_order STORED AS RCFILE AS SELECT id FROM orders ORDER BY amount"
      })
  void namesWhatIsToBlameAndWhatToDo(String culprit, String sql) {
    assertThat(hive.verdicts(sql, "hive.remove.orderby.in.subquery=false"))
        .contains(culprit, "Advice: ")
        .doesNotContain("this join");
  }

  @Test
  void advisesNoSettingThatIsAlreadySet() {
    String sql = "SELECT slot, rank() OVER (PARTITION BY product ORDER BY id) FROM orders";
    assertThat(Reason.of(Refusal.GROUPING_FOLLOWS).under(name -> "true").advice())
        .contains("set hive.optimize.reducededuplication=false");
    assertThat(Reason.of(Refusal.GROUPING_FOLLOWS).under(name -> "FALSE").advice().orElseThrow())
        .doesNotContain("set ");
    assertThat(
            hive.verdicts(sql + " DISTRIBUTE BY slot", "hive.optimize.reducededuplication=false"))
        .contains(Refusal.USERS_ORDER.reason())
        .doesNotContain("reducededuplication");
  }

  @Test
  @Gives(Refusal.TOO_MANY_COPIES)
  void copiesNoMoreRowsThanTheAdminAllows() {
    String sql =
        "SELECT o.id FROM orders o JOIN (SELECT IF(slot < 40, 7, slot + 10) k FROM slots) s ON IF(o.id % 50 > 0, 7, o.product_no) = s.k";
    assertThat(hive.withSiteSetting("unskew.admin.max.copies", "10", () -> hive.verdicts(sql)))
        .contains(Refusal.TOO_MANY_COPIES.reason());
  }

  private static Stream<String> otherTests() throws IOException {
    List<String> sources = new ArrayList<>();
    for (String module : List.of("", "hive-3.1", "servers")) {
      try (Stream<Path> files =
          Files.walk(
              Path.of(System.getProperty("root.dir"), "integration-tests", module, "src/test"))) {
        for (Path file : files.filter(path -> path.toString().matches(".*\\.java")).toList()) {
          sources.add(Files.readString(file));
        }
      }
    }
    return sources.stream();
  }
}
