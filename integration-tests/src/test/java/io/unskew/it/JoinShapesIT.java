package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every kind of join that is evened out. */
class JoinShapesIT {
  private static final String[] PARTITIONED_HASH_JOIN = {
    "hive.auto.convert.join=true",
    "hive.optimize.dynamic.partition.hashjoin=true",
    "hive.auto.convert.join.noconditionaltask.size=100000",
    "hive.auto.convert.join.hashtable.max.entries=10",
    "hive.exec.reducers.bytes.per.reducer=100000"
  };

  private final TestHive hive = Shop.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        Shop.JOIN,
        "SELECT o.id, p.category FROM orders o LEFT JOIN products p ON o.product = p.product",
        "SELECT o.id, p.category FROM products p RIGHT JOIN orders o ON o.product = p.product",
        "SELECT o.id, p.product FROM products p JOIN orders o ON o.product_no = p.product_no",
        "SELECT count(*) FROM orders o JOIN products p ON o.product = p.product",
        "SELECT o.id FROM orders o LEFT SEMI JOIN products p ON o.product = p.product",
        "SELECT id FROM orders WHERE product IN (SELECT product FROM products WHERE weight < 5)",
        "SELECT id FROM orders o WHERE EXISTS (SELECT 1 FROM products p WHERE p.product = o.product AND p.weight < o.amount)",
        "SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM products p WHERE p.product = o.product)",
        "SELECT id FROM orders o WHERE NOT EXISTS (SELECT 1 FROM products p WHERE p.product = o.product AND p.weight > 1)",
        "SELECT o.id, p.weight FROM orders o JOIN products p ON o.product = p.product AND o.amount > p.weight",
        "SELECT o.id, p.weight FROM orders o LEFT JOIN products p ON o.product = p.product AND o.amount > p.weight * 6",
        "SELECT o.id, p.weight FROM orders o LEFT JOIN products p ON o.product = p.product AND o.amount > 3",
        "SELECT o.id, c.name FROM orders o JOIN customers c ON o.customer <=> c.customer",
        "SELECT o.id, p.weight FROM orders o JOIN products p ON o.product = p.product AND o.product_no = p.product_no",
        "SELECT p.category, sum(o.amount), count(o.customer) FROM orders o JOIN products p ON o.product = p.product GROUP BY p.category",
        "SELECT o.id, x FROM (" + Shop.JOIN + ") o LATERAL VIEW explode(array(1, 2)) t AS x"
      })
  void evensOut(String sql) {
    assertThat(hive.query(sql)).isBalancedWithin(1.1);
  }

  @Test
  void spreadsNullKeysOfALeftJoinWithoutCopies() {
    assertThat(
            hive.query("SELECT * FROM orders o LEFT JOIN customers c ON o.customer = c.customer"))
        .isBalancedWithin(1.1)
        .copiesNoRows();
  }

  @Test
  void spreadsNullKeysOfAFullOuterJoin() {
    assertThat(
            hive.query(
                "SELECT o.id, c.name FROM orders o FULL JOIN customers c ON o.customer = c.customer"))
        .isBalancedWithin(1.1)
        .copiesNoRows();
  }

  @Test
  void evensOutThreeInputsOnOneKey() {
    String sql =
        "SELECT o.id, p.category, q.weight FROM orders o JOIN products p ON o.product = p.product"
            + " LEFT JOIN (SELECT * FROM products WHERE weight < 9) q ON o.product = q.product";
    assertThat(hive.query(sql, "hive.merge.nway.joins=true"))
        .isBalancedWithin(1.1)
        .says("orders, products, products");
  }

  @Test
  void evensOutASelfJoinOnASharedScan() {
    String sql = "SELECT a.id, b.day FROM orders a JOIN orders b ON a.product_no = b.id";
    assertThat(hive.query(sql)).isBalancedWithin(1.1);
  }

  @Test
  void evensOutTwoJoinsThatShareAScan() {
    String sql =
        "SELECT o.id, p.category FROM orders o JOIN products p ON o.product = p.product UNION ALL"
            + " SELECT o.id, c.name FROM orders o LEFT JOIN customers c ON o.customer = c.customer";
    assertThat(hive.query(sql)).isBalancedWithin(1.1).changesJoins(2);
  }

  @Test
  void evensOutRowMode() {
    assertThat(hive.query(Shop.JOIN, "hive.vectorized.execution.enabled=false"))
        .isBalancedWithin(1.1);
  }

  @Test
  void evensOutSinksThatAreVectorizedButNotNative() {
    assertThat(hive.query(Shop.JOIN, "hive.vectorized.execution.reducesink.new.enabled=false"))
        .isBalancedWithin(1.1);
  }

  @Test
  void evensOutADynamicallyPartitionedHashJoin() {
    assertThat(hive.explain(Shop.JOIN, PARTITIONED_HASH_JOIN))
        .contains("DynamicPartitionHashJoin: true");
    assertThat(hive.query(Shop.JOIN, PARTITIONED_HASH_JOIN)).isBalancedWithin(1.1);
  }

  @Test
  void givesAGridToAKeyThatIsHotOnBothSides() {
    String sql =
        "SELECT count(*), sum(hash(a.n, b.n)) FROM (SELECT n, IF(n < 1500, 0, n) k FROM numbers WHERE n < 4000) a"
            + " JOIN (SELECT n, IF(n > 2500, 0, n) k FROM numbers WHERE n < 4000) b ON a.k = b.k";
    Comparison both = hive.query(sql, "mapreduce.job.reduces=16");

    assertThat(both).isBalancedWithin(1.2);
    assertThat(both.hooked().counter("ROWS_SPREAD"))
        .as("both sides are divided")
        .isGreaterThan(2900);
    assertThat(both.hooked().counter("ROWS_COPIED"))
        .as("a 4 x 4 grid; one side alone would need 15 copies of each row")
        .isEqualTo(2 * 3 * 1500);
  }

  @Test
  void spreadsEachSidesOwnHotKey() {
    String sql =
        "SELECT a.n, b.n FROM (SELECT n, IF(n % 2 = 0, 1, n) k FROM numbers) a"
            + " JOIN (SELECT n, IF(n % 2 = 0, 3, n + 4) k FROM numbers) b ON a.k = b.k";
    assertThat(hive.query(sql)).isBalancedWithin(1.1);
  }

  @Test
  void rehashesManyLightKeysThatCollide() {
    hive.once(
        "colliding",
        "CREATE TABLE candidates STORED AS ORC AS SELECT n * 8 + i AS k FROM numbers LATERAL VIEW explode(array(0, 1, 2, 3, 4, 5, 6, 7)) t AS i",
        "CREATE TABLE colliding STORED AS ORC AS SELECT k FROM candidates WHERE pmod(murmur_hash(k), 8) = 0");
    String sql = "SELECT a.k FROM colliding a JOIN (SELECT n * 8 AS k FROM numbers) b ON a.k = b.k";

    assertThat(hive.explain(sql)).contains("all other keys rehashed");
    assertThat(hive.query(sql)).isBalancedWithin(1.1);
  }

  @Test
  void keepsTheOrderThatAQueryAsksFor() {
    assertThat(hive.query(Shop.JOIN + " ORDER BY o.id DESC, p.category LIMIT 5000"))
        .isEvenedOut()
        .returnsTheSameRowsInTheSameOrder();
  }

  @Test
  void givesMoreReducersToAJoinThatHasTooFew() {
    Comparison few = hive.query(Shop.JOIN, "mapreduce.job.reduces=-1", "hive.exec.reducers.max=12");

    assertThat(few).isBalancedWithin(1.1);
    assertThat(few.stock().loads("Reducer 2")).hasSize(1);
    assertThat(few.hooked().loads("Reducer 2")).hasSize(12);
  }

  @Test
  void leavesEveryReducerOfAnEvenJoinItsRows() {
    assertThat(hive.query("SELECT o.id, s.shift FROM orders o JOIN slots s ON o.slot = s.slot"))
        .isLeftAloneBecause(Refusal.EVEN);
  }

  @Test
  void evensOutAJoinAndTheDistinctCountAfterIt() {
    assertThat(
            hive.query(
                "SELECT p.category, sum(o.amount), count(DISTINCT o.customer) FROM orders o JOIN products p ON o.product = p.product GROUP BY p.category"))
        .changesJoins(2)
        .isBalancedWithin(1.2);
  }
}
