package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.fasterxml.jackson.databind.JsonNode;
import io.unskew.embedded.TaskHistory;
import io.unskew.verdict.Advice;
import io.unskew.verdict.Refusal;
import java.util.Collections;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What Unskew says of a shuffle must be true, and must say how it is known. */
class VerdictsIT {
  private final TestHive hive = Shop.open();

  @Test
  void saysACureInOneShortLine() {
    assertThat(hive.run(Shop.JOIN, "unskew.remedy=salt").messages())
        .singleElement()
        .asString()
        .matches(
            "Unskew: Reducer 2, orders JOIN products on product: one key has 36% of the rows\\. Hot rows are spread over the reducers; fullest reducer 9,\\d+ -> 2,\\d+ rows, 3\\.\\dx -> 1\\.0x \\(estimated\\)\\. Changes: salt, hash_join\\.");
  }

  @ParameterizedTest
  @ValueSource(strings = {"on", "advise"})
  void auditsTheMeasuredLoadBesideThePrediction(String mode) {
    Outcome join = hive.run(Shop.JOIN, "unskew.mode=" + mode);

    assertThat(join.audit())
        .extracting(entry -> entry.get("event").asText())
        .containsExactly("decided", "measured");
    JsonNode entry = join.audit().get(1);
    List<Long> loads = join.loads("Reducer 2");
    assertThat(entry.at("/measured/fullest_rows").longValue()).isEqualTo(Collections.max(loads));
    assertThat(entry.at("/measured/basis").asText()).isEqualTo("measured");
    assertThat(entry.at(mode.equals("on") ? "/after/imbalance" : "/before/imbalance").doubleValue())
        .isCloseTo(TaskHistory.imbalance(loads), within(0.1));
    assertThat(entry.get("applied").booleanValue()).isEqualTo(mode.equals("on"));
  }

  @Test
  void keepsTheAuditFieldsOfVersionOne() {
    JsonNode entry = hive.run(Shop.JOIN, "unskew.remedy=salt").audit().get(0);

    assertThat(
            Stream.of("vertex", "tables", "remedy", "applied", "explain")
                .map(field -> entry.get(field).asText()))
        .containsExactly("Reducer 2", "orders, products", "salt", "true", "false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"= 1", "<= 2", "< 3"})
  void leavesAJoinThatARankFilterHasEvened(String filter) {
    String sql =
        "SELECT o.id, p.weight FROM (SELECT product, id, row_number() OVER (PARTITION BY product ORDER BY id) n FROM orders) o"
            + " JOIN products p ON o.product = p.product WHERE o.n "
            + filter;
    assertThat(hive.query(sql))
        .changesJoins(1)
        .isCuredBy("limit")
        .says("left alone, because " + Refusal.EVEN.reason());
  }

  @Test
  void callsNoGuessACure() {
    hive.once(
        "lines",
        "CREATE TABLE lines STORED AS ORC AS SELECT concat('{\"what\":', product_no, '}') line FROM orders");
    Comparison join =
        hive.query(
            "SELECT p.weight FROM (SELECT what FROM lines LATERAL VIEW stack(1, get_json_object(line, '$.what')) t AS what) l"
                + " LEFT JOIN products p ON CAST(l.what AS INT) = p.product_no");

    assertThat(join).returnsTheSameRowsAsStockHive().says(Refusal.KEY_FROM_LATERAL_VIEW.reason());
    assertThat(join.hooked().audit())
        .extracting(entry -> entry.get("outcome").asText())
        .containsOnly("unknown");
  }

  @Test
  @Gives(Refusal.THIN_SAMPLE)
  void callsNoThinSampleEven() {
    hive.once(
        "rare",
        "CREATE TABLE rare STORED AS ORC AS SELECT n * 100 + i AS id, n % 1999 AS slot FROM numbers LATERAL VIEW posexplode(split(space(99), ' ')) t AS i, blank");
    assertThat(
            hive.verdicts(
                "SELECT r.id FROM rare r JOIN slots s ON r.slot = s.slot WHERE r.id % 9973 = 0"))
        .contains("is unknown, because " + Refusal.THIN_SAMPLE.reason());
  }

  @Test
  void advisesToAnalyzeOnlyWhatIsNotAnalyzed() {
    hive.execute("CREATE TABLE advised STORED AS ORC AS SELECT * FROM products");
    String sql = Shop.JOIN.replace("JOIN products", "JOIN advised");
    String[] tooLargeForAMapJoin = {
      "hive.auto.convert.join=true",
      "hive.auto.convert.join.noconditionaltask.size=10",
      "hive.optimize.dynamic.partition.hashjoin=false"
    };

    assertThat(hive.verdicts(sql, tooLargeForAMapJoin)).contains(Advice.ANALYZE.step());
    hive.execute("ANALYZE TABLE advised COMPUTE STATISTICS FOR COLUMNS");
    assertThat(hive.verdicts(sql, tooLargeForAMapJoin))
        .contains(Advice.RAISE_THE_MAP_JOIN_SIZE.step())
        .doesNotContain("analyze");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "window      | product      | left alone | SELECT ntile(3) OVER (PARTITION BY product ORDER BY id) FROM orders",
        "aggregation | product      | cured      | SELECT product, count(DISTINCT id), count(DISTINCT slot) FROM orders GROUP BY product",
        "write       | product      | unknown    | INSERT INTO of_product SELECT id, product FROM orders",
        "window      | product, day | cured      | SELECT sum(id) OVER (PARTITION BY product, day) FROM orders"
      })
  void judgesEveryKindOfShuffle(String step, String key, String outcome, String sql) {
    hive.once(
        "by product",
        "CREATE TABLE of_product (id INT) PARTITIONED BY (product STRING) STORED AS ORC");

    assertThat(hive.verdicts(sql, "hive.optimize.sort.dynamic.partition.threshold=1"))
        .containsPattern(
            "the "
                + step
                + " of orders on "
                + key
                + " in Reducer 2 is "
                + outcome
                + ".*\\. Hot keys: ");
  }

  @Test
  void measuresASortWithoutSamplingItUnasked() {
    Outcome sort = hive.run("SELECT id, product FROM orders CLUSTER BY product");

    assertThat(sort.messages()).isEmpty();
    assertThat(sort.audit()).hasSize(2).noneMatch(entry -> entry.has("before"));
    assertThat(sort.audit().get(1).at("/measured/fullest_rows").longValue())
        .isEqualTo(Collections.max(sort.loads("Reducer 2")));
  }

  @Test
  void saysWhyAJoinIsOnlyHelped() {
    assertThat(
            hive.query(
                "SELECT o.id FROM products p LEFT JOIN orders o ON o.product = p.product",
                "unskew.remedy=salt"))
        .isEvenedOut()
        .says("Hot rows stay together")
        .says(
            "is helped by salt; no key is divided, because "
                + Refusal.HOT_SIDE_STAYS_TOGETHER.reason());
  }

  @Test
  void namesTheHashJoinOfAJoinThatWasOnlyWatched() {
    Outcome join =
        Clicks.open()
            .run(
                "SELECT c.id, m.name FROM clicks c JOIN members m ON same(string(c.id % 2000)) = m.code");
    JsonNode measured = join.audit().get(1);

    assertThat(measured.get("applied").booleanValue()).isTrue();
    assertThat(measured.get("outcome").asText()).isEqualTo("changed");
    assertThat(measured.get("detail").asText())
        .contains("Changes: split, hash_join", Refusal.EVEN.reason())
        .doesNotContain("left alone");
  }

  @Test
  void givesTheLoadThatStockHiveHasOnItsOwnReducers() {
    Comparison join =
        hive.query(
            Shop.JOIN,
            "mapreduce.job.reduces=-1",
            "hive.exec.reducers.bytes.per.reducer=2000000",
            "unskew.remedy=salt");
    List<Long> stock = join.stock().loads("Reducer 2");
    Matcher said =
        Pattern.compile(
                "fullest reducer ([\\d,]+) -> .* rows, ([\\d.]+)x -> .* reducers instead of (\\d+)")
            .matcher(join.hooked().messages().get(0));

    assertThat(said.find()).as("%s", join.hooked().messages()).isTrue();
    assertThat(Double.parseDouble(said.group(1).replace(",", "")))
        .isCloseTo(Collections.max(stock), withinPercentage(5));
    assertThat(Double.parseDouble(said.group(2)))
        .isCloseTo(TaskHistory.imbalance(stock), within(0.15));
    assertThat(Integer.parseInt(said.group(3))).isEqualTo(stock.size());
  }
}
