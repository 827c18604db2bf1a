package io.unskew.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.it.Comparison;
import io.unskew.it.Outcome;
import io.unskew.it.Shop;
import io.unskew.it.TestHive;
import io.unskew.it.faults.Same;
import io.unskew.it.runtime.Prerequisites;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/**
 * Prints wall times on YARN, where tasks really run side by side. It runs only when it is named.
 */
@ExtendWith(Prerequisites.Isolated.class)
class ClusterTiming {
  private static final String TOTALS =
      "SELECT p.category, count(*), sum(o.amount) FROM many o JOIN catalogue p ON o.product = p.product GROUP BY p.category";

  private static final String TIMES =
      " FROM numbers LATERAL VIEW posexplode(split(space(%d), ' ')) t AS i, blank";

  @Test
  void timesASkewedJoinAndAWatchedEvenOne() throws IOException {
    TestHive hive = Shop.open(TestHive.get(Yarn.start(1)));
    hive.execute(
        "CREATE TABLE many (amount INT, product STRING, other STRING) STORED AS ORC",
        "CREATE TABLE catalogue STORED AS ORC AS SELECT concat('p', n * 50 + i) product, concat('c', i % 40) category"
            + TIMES.formatted(49));
    for (int file = 0; file < 4; file++) {
      hive.execute(
          "INSERT INTO many SELECT i, concat('p', IF((n + i) % 5 < 4, 1, pmod(hash(concat(n, '-', i)) * 31L, 1000000))), concat('p', pmod(hash(concat(i, '-', n)) * 31L, 1000000))"
              + TIMES.formatted(124));
    }
    hive.execute("CREATE TEMPORARY FUNCTION same AS '" + Same.class.getName() + "'");
    Comparison even = time(hive, "even and watched", TOTALS.replace("o.product", "same(o.other)"));
    Comparison skewed = time(hive, "skewed", TOTALS);
    hive.session().close();
    assertThat(even).returnsTheSameRowsAsStockHive().says("watched").changesJoins(0);
    assertThat(skewed).isEvenedOut().says("by bypass");
  }

  /** The first run warms the containers up. */
  private static Comparison time(TestHive hive, String name, String sql) {
    List<Outcome> outcomes = new ArrayList<>();
    for (String mode : List.of("on", "off", "on", "off", "on")) {
      long start = System.nanoTime();
      outcomes.add(
          hive.run(
              sql, "unskew.mode=" + mode, "tez.grouping.min-size=1", "tez.grouping.max-size=1"));
      System.out.printf(
          "%s, unskew.mode=%s: %.1f s%n", name, mode, (System.nanoTime() - start) / 1e9);
    }
    return new Comparison(outcomes.get(1), outcomes.get(2));
  }
}
