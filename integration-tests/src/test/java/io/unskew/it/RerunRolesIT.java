package io.unskew.it;

import static io.unskew.it.TestHive.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.hook.SkewJoinHook;
import io.unskew.it.faults.Saboteur;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Under every remedy, something that differs between the attempts of a task takes each role that
 * the remedy's step has. Every query has a result that does not depend on it, and loses its source
 * after four reducers.
 */
@Tag("long")
class RerunRolesIT {
  /** Hive itself loses and doubles the rows whose key differs, so the results leave those out. */
  private static final String STEADY = "id % 10 < 9";

  private static final String MARKED = "IF(" + STEADY + ", string(id), 'unsteady')";
  private static final String JOIN =
      "/* SKEWJOIN(clicks(member)((0))) */ SELECT sabotage(concat("
          + MARKED
          + ", ' ', p IS NULL, m.name)) FROM @ JOIN members m ON k = m.member";

  private final TestHive hive = Clicks.open().withBuiltIn("sabotage", Saboteur.class);

  enum Role {
    KEY,
    ORDER,
    DISTINCT_VALUE,
    PAYLOAD,
    ORDER_OF_ROWS;

    /** With the key k, the order o, a value v that is unique, and the payload p. */
    String source() {
      return "(SELECT id, %s k, %s o, %s v, %s p FROM %s) c"
          .formatted(
              this == KEY ? "IF(" + STEADY + " OR rand() < 0.5, member, 0)" : "member",
              this == ORDER ? "CAST(rand() * 1e15 AS BIGINT)" : "id",
              this == DISTINCT_VALUE ? "uuid()" : "md5(string(id))",
              this == PAYLOAD ? "uuid()" : "md5(channel)",
              this == ORDER_OF_ROWS
                  ? "(SELECT id, channel, member FROM clicks GROUP BY id, channel, member) reordered"
                  : "clicks");
    }
  }

  enum Step {
    SALT(JOIN, "unskew.remedy=salt"),
    BYPASS(JOIN, "unskew.remedy=bypass"),
    OUTER_JOIN(JOIN.replace("@ JOIN", "@ RIGHT JOIN") + " AND id > 0", "unskew.remedy=salt"),
    SPLIT(JOIN, with(Clicks.MANY_TASKS, "unskew.remedy=split")),
    WRITE(
        "INSERT OVERWRITE TABLE rerun_parts PARTITION (k) SELECT sabotage(concat("
            + MARKED
            + ", ' ', p IS NULL)), k FROM (SELECT id, p, k % 9 k FROM @ DISTRIBUTE BY k) d",
        with(
            Clicks.MANY_TASKS,
            "unskew.split.distribute.by=true",
            "hive.optimize.sort.dynamic.partition.threshold=-1")),
    LIMIT(
        "SELECT sabotage(concat(IF(k = 0, string(n), 'unsteady'), ' ', p IS NULL)) FROM (SELECT k, p, row_number() OVER (PARTITION BY k ORDER BY o) n FROM @) t WHERE n <= 40",
        "hive.optimize.topnkey=false",
        "hive.limit.pushdown.memory.usage=0"),
    RANGES(
        "SELECT sabotage(concat(IF("
            + STEADY
            + ", concat(k, ' ', n), 'unsteady'), ' ', p IS NULL)) FROM (SELECT id, k, p, sum(IF("
            + STEADY
            + ", 1, 0)) OVER (PARTITION BY k ORDER BY o ROWS UNBOUNDED PRECEDING) n FROM @) t"),
    DISTINCT(
        "SELECT k, sum(IF("
            + STEADY
            + " AND p IS NOT NULL, id, NULL)) s, count(DISTINCT IF("
            + STEADY
            + ", v, NULL)) FROM @ GROUP BY k HAVING s > 0",
        "hive.map.aggr=false"),
    GROUPS(
        "SELECT k, sum(IF("
            + STEADY
            + " AND p IS NOT NULL, id, NULL)) s FROM @ GROUP BY k HAVING s > 0",
        "hive.map.aggr=false"),
    PARTIAL_GROUPS(
        "SELECT IF(k = 0, -1, id), sum(IF("
            + STEADY
            + " AND p IS NOT NULL, 1, 0)) s FROM @ GROUP BY IF(k = 0, -1, id) HAVING s > 0",
        "hive.map.aggr.hash.min.reduction=0.1",
        "hive.map.aggr.hash.min.reduction.lower.bound=0.1",
        "hive.groupby.mapaggr.checkinterval=100");

    final String sql;
    final String[] settings;

    Step(String sql, String... settings) {
      this.sql = sql;
      this.settings = settings;
    }
  }

  @ParameterizedTest
  @CsvSource({
    "SALT, KEY, salt",
    "SALT, PAYLOAD, salt",
    "SALT, ORDER_OF_ROWS, salt",
    "BYPASS, KEY, bypass",
    "BYPASS, PAYLOAD, bypass",
    "BYPASS, ORDER_OF_ROWS, salt",
    "OUTER_JOIN, KEY, outer_salt",
    "OUTER_JOIN, PAYLOAD, outer_salt",
    "OUTER_JOIN, ORDER_OF_ROWS, outer_salt",
    "SPLIT, KEY, split",
    "SPLIT, PAYLOAD, split",
    "SPLIT, ORDER_OF_ROWS, split",
    "WRITE, KEY, split",
    "WRITE, PAYLOAD, split",
    "WRITE, ORDER_OF_ROWS, split",
    "LIMIT, KEY, limit",
    "LIMIT, ORDER, limit",
    "LIMIT, PAYLOAD, limit",
    "LIMIT, ORDER_OF_ROWS, limit",
    "RANGES, KEY, none",
    "RANGES, ORDER, none",
    "RANGES, PAYLOAD, none",
    "RANGES, ORDER_OF_ROWS, ranges",
    "DISTINCT, KEY, none",
    "DISTINCT, DISTINCT_VALUE, none",
    "DISTINCT, PAYLOAD, stages",
    "DISTINCT, ORDER_OF_ROWS, stages",
    "GROUPS, KEY, none",
    "GROUPS, PAYLOAD, stages",
    "GROUPS, ORDER_OF_ROWS, stages",
    "PARTIAL_GROUPS, KEY, none",
    "PARTIAL_GROUPS, PAYLOAD, aggregation",
    "PARTIAL_GROUPS, ORDER_OF_ROWS, aggregation"
  })
  void keepsItsRows(Step step, Role role, String remedy) {
    hive.once(
        "rerun_parts",
        "CREATE TABLE rerun_parts (line STRING) PARTITIONED BY (k INT) STORED AS ORC");
    Comparison rerun =
        Rerun.losing(
            role == Role.ORDER_OF_ROWS ? "Reducer 2" : "Map 1",
            SkewJoinHook.class,
            step.sql.replace("@", role.source()),
            outcome ->
                steadyRows(
                    step == Step.WRITE
                        ? outcome.withRows(hive.run("SELECT * FROM rerun_parts").rows())
                        : outcome),
            with(
                step.settings,
                "hive.vectorized.execution.enabled=false",
                "hive.optimize.ppd=false"));

    assertThat(rerun).returnsTheSameRowsAsStockHive();
    assertThat(rerun.hooked().remedies())
        .as("the hook said %s", rerun.hooked().statements())
        .isEqualTo(remedy.equals("none") ? Set.of() : Set.of(remedy));
  }

  private static Outcome steadyRows(Outcome outcome) {
    return outcome.withRows(
        outcome.rows().stream().filter(row -> !row.startsWith("unsteady")).toList());
  }
}
