package io.unskew.it;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Keys that are hot on the side that an outer join fills with NULLs, and keys with many rows on
 * both sides.
 */
@Tag("long")
class OuterJoinsIT {
  /** Three rows for member 0, of which two are alike. */
  private static final String MEMBERS =
      "(SELECT IF(member < 3, 0, member) member, IF(member < 2, 1, member) limited FROM members) m";

  private final TestHive hive = Clicks.open();

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT m.*, c.id FROM %s LEFT JOIN clicks c ON m.member = c.member",
        "SELECT m.*, c.id FROM clicks c RIGHT JOIN %s ON m.member = c.member AND c.id < m.limited - 1",
        "SELECT m.member, c.id FROM %s LEFT JOIN clicks c ON m.member = c.member AND m.limited > 1",
        "SELECT m.*, c.id FROM %s FULL JOIN clicks c ON m.member = c.member AND c.id BETWEEN m.limited * 10000 AND m.limited * 10000 + 1",
        "SELECT m.*, c.id FROM %s FULL JOIN clicks c ON m.member = c.member AND m.limited > 2 AND c.id > 5",
        "SELECT m.*, c.id FROM %s FULL JOIN clicks c ON m.member - 1 = IF(c.member = 0, -7, c.member)",
        "SELECT m.limited, count(c.id), count(*) FROM %s LEFT JOIN clicks c ON nullif(m.member, 0) <=> nullif(c.member, 0) GROUP BY m.limited",
        "SELECT a.id, b.id FROM (SELECT id, IF(member = 0, -1, id) k FROM clicks) a FULL JOIN (SELECT id, IF(member = 0, -2, IF(id = 9, -1, id)) k FROM clicks) b ON a.k = b.k"
      })
  void spreadsTheSideThatIsFilledWithNulls(String sql) {
    assertThat(hive.query(sql.formatted(MEMBERS), Clicks.MANY_TASKS))
        .isCuredBy("outer_salt")
        .isBalancedWithin(1.2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT m.*, c.id FROM %s LEFT JOIN clicks c ON m.member = c.member",
        "SELECT m.*, c.id FROM clicks c FULL JOIN %s ON m.member = c.member",
        "SELECT m.*, c.id FROM %s FULL JOIN clicks c ON m.member - 1 = IF(c.member = 0, -7, c.member)",
        "SELECT m.limited, count(c.id), count(*) FROM %s LEFT JOIN clicks c ON nullif(m.member, 0) <=> nullif(c.member, 0) GROUP BY m.limited"
      })
  void bypassesTheSideThatIsFilledWithNulls(String sql) {
    assertThat(
            hive.query(
                sql.formatted(MEMBERS), TestHive.with(Clicks.MANY_TASKS, "unskew.remedy=bypass")))
        .bypassesAtLeast(20_000);
  }

  @Test
  void emitsACopyOnceWhenItsKeyHasNoRowAtAll() {
    String sql =
        "/* SKEWJOIN(c(member)((0))) */ SELECT m.*, c.id FROM %s LEFT JOIN (SELECT * FROM clicks WHERE same(member) > 0) c ON m.member = c.member";
    Comparison join = hive.query(sql.formatted(MEMBERS));
    assertThat(join).isChangedBy("outer_salt").isEvenedOut();
    assertThat(join.hooked().counter("ROWS_COPIED")).isGreaterThanOrEqualTo(21);
  }

  @Test
  void spreadsTheTargetOfAMerge() {
    assertThat(
            hive.write(
                List.of(
                    "DROP TABLE IF EXISTS merged_clicks",
                    "CREATE TRANSACTIONAL TABLE merged_clicks STORED AS ORC AS SELECT id, member, 'old' name FROM clicks WHERE member < 1000"),
                "MERGE INTO merged_clicks t USING members m ON t.member = m.member WHEN MATCHED THEN UPDATE SET name = m.name WHEN NOT MATCHED THEN INSERT VALUES (-1, m.member, m.name)",
                "SELECT * FROM merged_clicks",
                "hive.support.concurrency=true",
                "hive.txn.manager=org.apache.hadoop.hive.ql.lockmgr.DbTxnManager"))
        .isCuredBy("outer_salt")
        .isBalancedWithin(1.2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "LEFT", "FULL"})
  void weighsAKeyByTheRowsThatComeOut(String kind) {
    String side = "(SELECT id, IF(id %% 67 = %d, -1, id) k FROM clicks)";
    Comparison join =
        hive.query(
            "SELECT count(*), sum(a.id + b.id) FROM "
                + side.formatted(1)
                + " a "
                + kind
                + " JOIN "
                + side.formatted(2)
                + " b ON a.k = b.k",
            "unskew.min.rows=100000");
    assertThat(join)
        .isEvenedOut()
        .says(kind.equals("FULL") ? Refusal.SMALL_SIDE_KEPT.reason() : "Reducers run a hash join");
    assertThat((double) SplitJoinsIT.joinedRows(join.hooked()))
        .isLessThan(1.2 * (597 * 597 + 40_000) / 8)
        .isLessThan(SplitJoinsIT.joinedRows(join.stock()) / 5.0);
  }

  @Test
  void saysNothingOfItselfWhereAPlainSaltServes() {
    assertThat(
            hive.verdicts(
                "SELECT c.id, m.name FROM clicks c LEFT JOIN members m ON c.member = m.member",
                "unskew.remedy=salt"))
        .contains("by salt")
        .doesNotContain(Refusal.NOT_NEEDED.reason());
  }
}
