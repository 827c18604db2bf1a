package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A hint names a join's input as the statement does, also where the plan has lost that name. */
class HintsIT {
  private static final String NO_SAMPLE = "unskew.probe.timeout.ms=0";

  private final TestHive hive =
      Shop.open()
          .once(
              "witness",
              "CREATE TEMPORARY FUNCTION witness AS '" + SamplingIT.Witness.class.getName() + "'")
          .once(
              "hinted views",
              "CREATE TABLE sold_items (id INT, product STRING, product_no INT, amount INT, day STRING) PARTITIONED BY (part INT) STORED AS ORC",
              "INSERT INTO sold_items SELECT id, product, product_no, amount, day, slot % 8 FROM orders",
              "CREATE VIEW sale_lines (id, article) AS SELECT id, product FROM sold_items",
              "CREATE VIEW all_sales AS SELECT id, article AS item FROM sale_lines");

  private void assertCures(String hint, String sql, String... settings) {
    // Rows that a rerun may change are spread task by task, so the scan needs several.
    Comparison hinted =
        hive.query(
            sql + " /* SKEWJOIN(" + hint + ") */",
            TestHive.with(
                settings, NO_SAMPLE, "tez.grouping.min-size=1", "tez.grouping.max-size=1"));

    assertThat(hinted).isBalancedWithin(1.2).says("a hint's keys");
    assertThat(hinted.hooked().console()).doesNotContain("best-seller", "is ignored");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(SELECT id, product AS item FROM sold_items)",
        "(SELECT * FROM (SELECT o.id, o.product AS item FROM sold_items o) t)",
        "all_sales",
        "(SELECT id, product AS item FROM sold_items WHERE id < 9000 UNION ALL SELECT id, article FROM sale_lines WHERE id >= 9000)",
        "(SELECT id, lower(product) AS item FROM sold_items)",
        "(SELECT id, max(product) AS item FROM sold_items GROUP BY id)",
        "(SELECT id, lag(product) OVER (PARTITION BY id % 199 ORDER BY id) AS item FROM sold_items)",
        "(SELECT id, item FROM sold_items LATERAL VIEW explode(array(product)) t AS item)",
        "(SELECT TRANSFORM(id, product) USING 'cat' AS id, item FROM sold_items)",
        "(SELECT id, witness(product) AS item FROM sold_items)"
      })
  @Tag("long")
  void namesTheKeyOfASubqueryOrAView(String input) {
    assertCures(
        "s(item)(('best-seller'))",
        "SELECT s.id, p.category FROM " + input + " s JOIN products p ON s.item = p.product");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "x(item)(('best-seller')) | WITH c AS (SELECT id, product AS item FROM sold_items) SELECT id, category FROM c x JOIN products ON item = product",
        "c(top)((7)) | WITH c AS (SELECT id, max(product_no) AS top FROM sold_items GROUP BY id) SELECT id, category FROM c x JOIN products ON top = product_no",
        "o(product)(('best-seller')) | SELECT o.id, p.category FROM sold_items o JOIN products p ON witness(o.product) = p.product",
        "l(who)((7)) | SELECT id, category FROM (SELECT id, who FROM sold_items LATERAL VIEW explode(array(concat('', product_no))) t AS who) l JOIN products ON CAST(who AS INT) = product_no",
        "g(n)((1)) | SELECT id, shift FROM (SELECT id, count(*) AS n FROM sold_items GROUP BY id) g JOIN slots s ON g.n = s.slot",
        "g(top, product)((7, 'best-seller')) | SELECT id, category FROM (SELECT id, product, max(product_no) AS top FROM sold_items GROUP BY id, product) g"
            + " JOIN products p ON g.product = p.product AND g.top = p.product_no"
      })
  @Tag("long")
  void convertsItsValuesToTheKeysType(String hint, String sql) {
    assertCures(hint, sql);
  }

  @Test
  void worksWithoutTheCostBasedOptimizer() {
    assertCures(
        "s(item)(('best-seller'))",
        "SELECT s.id, p.category FROM all_sales s JOIN products p ON s.item = p.product",
        "hive.cbo.enable=false");
  }

  @Test
  void meansOnlyItsOwnSideWhereBothReadOneTable() {
    assertThat(
            hive.explain(
                "SELECT s.id, t.total FROM all_sales s JOIN (SELECT product, count(*) AS total FROM sold_items GROUP BY product) t"
                    + " ON s.item = t.product /* SKEWJOIN(s(item)(('best-seller'))) */",
                NO_SAMPLE))
        .contains("reducers run:")
        .containsOnlyOnce("a hint's keys");
  }

  @Test
  void runsNoFunctionOfTheUsersAndShowsNoValue() {
    SamplingIT.Witness.CALLS.set(0);

    assertThat(
            hive.explain(
                "SELECT o.id FROM sold_items o JOIN products p ON witness(o.product) = p.product /* SKEWJOIN(o(product)(('best-seller'))) */"))
        .contains("reducers run:")
        .doesNotContain("best-seller");
    assertThat(SamplingIT.Witness.CALLS).hasValue(0);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s(id)((1))", "s(missing)((1))", "s(total)((1))"})
  void aColumnThatIsNotTheKeyIsReported(String hint) {
    assertThat(
            hive.explain(
                "SELECT s.*, p.category FROM (SELECT id, max(product) AS item, sum(amount) AS total FROM sold_items GROUP BY id) s"
                    + " JOIN products p ON s.item = p.product /* SKEWJOIN("
                    + hint
                    + ") */"))
        .contains("SKEWJOIN hint 1 is ignored")
        .doesNotContain("a hint", "Salted Reduce Sink", "Hot Row Bypass");
  }
}
