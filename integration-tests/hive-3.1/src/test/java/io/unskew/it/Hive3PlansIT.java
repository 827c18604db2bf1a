package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.runtime.Prerequisites;
import io.unskew.verdict.Refusal;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The plans that only Hive 3 makes. */
@Tag("long")
@ExtendWith(Prerequisites.class)
class Hive3PlansIT {
  private static final String WINDOW =
      """
      SELECT o.id, rank() OVER (PARTITION BY o.product ORDER BY o.product), count(*) OVER (PARTITION BY o.product)
      FROM orders o JOIN products p ON o.product = p.product""";

  private final TestHive hive = Shop.open();

  @Test
  @Gives(Refusal.FORWARDED)
  void keepsThePartitioningThatASinkForwards() {
    assertThat(hive.explain(WINDOW)).contains("ONE_TO_ONE_EDGE");
    assertThat(hive.query(WINDOW)).isLeftAloneBecause(Refusal.FORWARDED);
  }

  @Test
  @Gives(Refusal.NULLS_HASHED_APART)
  void leavesANullSafeJoinAloneWhoseSinksHashNullDifferently() {
    // The first join's sink runs row by row, and that of the customers is native.
    String sql =
        "SELECT o.id, c.name FROM orders o LEFT JOIN slots s ON o.slot = s.slot JOIN customers c ON o.customer <=> c.customer";
    String[] settings = {
      "hive.cbo.enable=false",
      "mapreduce.job.reduces=-1",
      "hive.exec.reducers.max=8",
      "hive.exec.reducers.bytes.per.reducer=2000"
    };
    Refusal refusal = Refusal.NULLS_HASHED_APART;

    assertThat(hive.query(sql, settings)).isLeftAloneBecause(refusal);
    assertThat(
            hive.query(
                sql, TestHive.with(settings, refusal.advice().orElseThrow().replace("set ", ""))))
        .isEvenedOut();
  }

  @Test
  @Gives(Refusal.HASHED_APART)
  void watchesNoJoinWhoseSinksUseDifferentHashFunctions() {
    hive.execute(
        "CREATE TABLE old_products STORED AS ORC TBLPROPERTIES ('bucketing_version'='1') AS SELECT * FROM products");
    assertThat(
            Clicks.open()
                .verdicts(
                    "SELECT o.id FROM orders o JOIN old_products p ON same(o.product) = p.product",
                    "hive.vectorized.execution.enabled=false"))
        .contains("not watched, because " + Refusal.HASHED_APART.reason());
  }

  @Test
  @Gives(Refusal.HIVE_LOSES_ROWS)
  void leavesAFullJoinAloneOfWhichHiveLosesRows() {
    assertThat(
            hive.query(
                "SELECT o.id, p.weight FROM orders o FULL JOIN products p ON o.product = p.product AND p.weight > 1"))
        .isLeftAloneBecause(Refusal.HIVE_LOSES_ROWS);
  }

  @Test
  void leavesAnOuterJoinAloneWhoseTestedSideGivesNoColumn() {
    for (String join : List.of("orders o LEFT JOIN products p", "products p RIGHT JOIN orders o")) {
      String from = " FROM " + join + " ON o.product = p.product AND o.id % 3 > 0";

      assertThat(hive.query("SELECT count(p.weight)" + from))
          .isLeftAloneBecause(Refusal.HIVE_LOSES_ROWS);
      assertThat(hive.query("SELECT count(p.weight), max(o.id)" + from)).isEvenedOut();
    }
  }

  @Test
  void evensItOutOnceTheAdviceIsTaken() {
    assertThat(hive.query(WINDOW, Refusal.FORWARDED.advice().orElseThrow().replace("set ", "")))
        .isBalancedWithin(1.2);
  }

  @Test
  void theGreatestOfDecimalsThatAreAllNullIsNull() {
    String sql =
        "SELECT o.amount, max(p.rate * o.id), min(p.rate + 5) FROM orders o JOIN"
            + " (SELECT product, weight, CAST(nullif(product_no, 7) AS DECIMAL(7,2)) rate FROM products) p ON o.product = p.product"
            + " WHERE o.amount > p.weight AND (p.rate IS NULL OR o.id < 900) GROUP BY o.amount";
    assertThat(hive.query(sql, "unskew.remedy=bypass", "hive.cbo.enable=false"))
        .isCuredBy("bypass");
  }
}
