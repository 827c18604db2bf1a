package io.unskew.cli.explain;

import static io.unskew.cli.TestServer.file;
import static io.unskew.cli.TestServer.hive;
import static io.unskew.cli.TestServer.unskew;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.unskew.cli.Outcome;
import io.unskew.cli.TestServer;
import io.unskew.cli.user.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ExplainIT {
  private static final String BEST_SELLER = TestServer.example("best-seller.sql");

  @Test
  void showsTheEvidenceAndTheLoadOfASkewedJoin() {
    Outcome outcome = unskew("explain", BEST_SELLER);

    assertThat(outcome.text())
        .as(outcome.err())
        .contains(
            "The shuffle join in Reducer 2",
            "orders",
            "Key product_id",
            "Evidence",
            "Hot keys",
            "before █",
            "after █")
        .doesNotContain("product_1");
  }

  @Test
  void saysWhyAJoinIsLeftAloneAndWhatWouldChangeThat() {
    ShuffleVerdict small = onlyJoin("unskew.min.rows=1000000");
    ShuffleVerdict mapJoin = onlyJoin("hive.auto.convert.join.noconditionaltask.size=100000000");
    ShuffleVerdict noHook = onlyJoin("hive.semantic.analyzer.hook=");

    assertThat(small.advice()).contains("unskew.min.rows");
    assertThat(mapJoin.reason()).contains("already a map join");
    assertThat(mapJoin.tables()).isEqualTo("default.orders, default.products");
    assertThat(noHook.reason()).isEqualTo("this server does not run Unskew");
  }

  @Test
  void saysWhatCostsABucketJoinOrBucketPruning() {
    hive()
        .execute(
            "CREATE VIEW numbered_products AS SELECT substr(product_id, 9) AS id FROM products");

    List<Explanation> statements =
        explain(
            """
            SELECT * FROM visits v JOIN numbered_products p ON v.user_id = p.id;
            SELECT * FROM visits v JOIN orders o ON abs(v.user_id) = o.user_id;
            SELECT * FROM visits v JOIN users u ON v.user_id = u.user_id;
            SELECT * FROM visits v JOIN accounts a ON v.user_id = a.account_id;
            SELECT count(*) FROM visits WHERE abs(user_id) IN (1, 2) AND page = 'user_id';
            SELECT count(*) FROM visits WHERE user_id = 42;
            """,
            "--hiveconf",
            "hive.auto.convert.join=false");

    assertThat(statements)
        .extracting(statement -> String.join(" ", statement.bucketNotes()))
        .satisfiesExactly(
            notes ->
                assertThat(notes)
                    .contains("No bucket join on default.visits", "the cast UDFToDouble(user_id)"),
            notes -> assertThat(notes).contains("the function abs(user_id)"),
            notes ->
                assertThat(notes)
                    .contains(
                        "default.visits has 8", "default.users has 6", "SORTED BY the join key"),
            notes ->
                assertThat(notes)
                    .contains("differ in bucketing_version")
                    .doesNotContain("counts do not match"),
            notes ->
                assertThat(notes)
                    .startsWith("No bucket pruning on default.visits: the function abs(user_id)"),
            notes -> assertThat(notes).isEmpty());
  }

  @Test
  void knowsASortMergeJoinAndTheSortOrderThatCostsOne() {
    for (String order : List.of("ASC", "DESC")) {
      hive()
          .execute(
              "CREATE TABLE sorted_%s (id INT, name STRING) CLUSTERED BY (id) SORTED BY (id %s) INTO 2 BUCKETS STORED AS ORC"
                  .formatted(order, order));
    }
    hive()
        .execute(
            "CREATE TABLE by_name (id INT, name STRING) CLUSTERED BY (id) SORTED BY (name) INTO 2 BUCKETS STORED AS ORC");

    List<Explanation> statements =
        explain(
            """
            SET hive.disable.unsafe.external.table.operations=false;
            SET hive.auto.convert.join.noconditionaltask.size=1;
            SELECT a.name, b.name FROM sorted_asc a JOIN sorted_asc b ON a.id = b.id;
            SELECT a.name, b.name FROM sorted_asc a JOIN by_name b ON a.id = b.id;
            """);

    assertThat(statements.get(0).joins())
        .extracting(ShuffleVerdict::kind)
        .containsExactly("sort-merge bucket join");
    assertThat(statements.get(1).bucketNotes())
        .singleElement()
        .asString()
        .contains("default.by_name has name ASC");
  }

  @Test
  void curesAWindowInsideAView() {
    hive()
        .execute(
            "CREATE VIEW previous_orders AS SELECT order_id, lag(quantity) OVER (PARTITION BY country ORDER BY order_id) AS earlier FROM orders");

    assertThat(curedShuffles("SELECT * FROM previous_orders"))
        .extracting(ShuffleVerdict::kind, ShuffleVerdict::key)
        .containsExactly(tuple("window", "country"));
  }

  @Test
  void curesAGroupedCountDistinctInsideAViewOrNot() {
    String sql =
        "SELECT country, count(DISTINCT order_id) AS n, sum(quantity) AS items FROM orders GROUP BY country";
    hive().execute("CREATE VIEW country_totals AS " + sql);

    assertThat(curedShuffles(sql + "; SELECT * FROM country_totals"))
        .extracting(ShuffleVerdict::kind, ShuffleVerdict::key)
        .containsExactly(tuple("aggregation", "country"), tuple("aggregation", "country"));
  }

  @Test
  void doesNotCallAnEvenWindowSkewed() {
    assertThat(
            explain("SELECT count(*) OVER (PARTITION BY user_id) FROM orders")
                .get(0)
                .otherShuffles())
        .extracting(ShuffleVerdict::kind, ShuffleVerdict::key, ShuffleVerdict::hotKeys)
        .containsExactly(tuple("window", "user_id", ""));
  }

  @Test
  void runsNothingButTheSessionsSetUp() {
    Outcome outcome =
        unskew(
            "explain",
            file(
                "DROP TABLE products; INSERT OVERWRITE TABLE products SELECT * FROM products WHERE false"));

    assertThat(outcome.text()).contains("Line 1 was not run (DROP TABLE products)");
    assertThat(hive().lines("SELECT product_id FROM products LIMIT 1")).hasSize(1);
  }

  private static List<ShuffleVerdict> curedShuffles(String sql) {
    return explain(sql).stream()
        .flatMap(statement -> statement.otherShuffles().stream())
        .filter(shuffle -> shuffle.outcome().startsWith("cured"))
        .toList();
  }

  private static ShuffleVerdict onlyJoin(String setting) {
    List<ShuffleVerdict> joins =
        explain(TextFiles.read(Path.of(BEST_SELLER)), "--hiveconf", setting).get(0).joins();
    assertThat(joins).hasSize(1);
    return joins.get(0);
  }

  private static List<Explanation> explain(String sql, String... options) {
    return unskew(
            Stream.concat(Stream.of("explain", file(sql), "--json"), Stream.of(options))
                .toArray(String[]::new))
        .json(ExplainReport.class)
        .statements();
  }
}
