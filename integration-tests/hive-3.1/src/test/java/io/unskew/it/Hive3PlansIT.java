package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.runtime.Prerequisites;
import io.unskew.plan.Refusal;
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
  void keepsThePartitioningThatASinkForwards() {
    assertThat(hive.explain(WINDOW)).contains("ONE_TO_ONE_EDGE");
    assertThat(hive.query(WINDOW)).isLeftAloneBecause(Refusal.FORWARDED);
  }

  @Test
  void evensItOutOnceTheAdviceIsTaken() {
    assertThat(hive.query(WINDOW, Refusal.FORWARDED.advice().replace("set ", "")))
        .isBalancedWithin(1.2);
  }
}
