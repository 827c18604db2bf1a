package io.unskew.bench;

import io.unskew.cli.data.Shop;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The workloads on {@code events}, of which 60% have one key: joins that no sample sees, writes,
 * windows and aggregations.
 */
final class Steps {
  private static final String HOT = "'" + Shop.BEST_SELLER + "'";
  private static final String TOTALS =
      "SELECT category, count(*) n, sum(amount * price) takings FROM %s GROUP BY category";
  private static final String LATEST =
      "SELECT id, amount FROM (SELECT id, amount, row_number() OVER (PARTITION BY %s ORDER BY id DESC) n FROM events) t WHERE n = 1";
  private static final String DISTINCT =
      "SELECT %1$s, count(DISTINCT id DIV 2) n, sum(amount) total FROM events GROUP BY %1$s";
  private static final String GROUPED =
      "SELECT e.%1$s, count(*) n, sum(amount * price) takings FROM events e JOIN products p ON e.%1$s = p.product GROUP BY e.%1$s";
  private static final String NUMBERED =
      "SELECT %1$s, id, sum(gap) OVER (PARTITION BY %1$s ORDER BY id ROWS UNBOUNDED PRECEDING) session FROM"
          + " (SELECT %1$s, id, IF(id - lag(id) OVER (PARTITION BY %1$s ORDER BY id) > 3, 1, 0) gap FROM %2$s) gaps";
  private static final String SESSIONS =
      "SELECT count(*) n, sum(session) total FROM (" + NUMBERED + ") sessions";
  private static final Map<String, String> MERGED_SHUFFLES =
      Map.of(
          "hive.auto.convert.join", "false",
          "hive.auto.convert.join.noconditionaltask", "false",
          "hive.convert.join.bucket.mapjoin.tez", "false",
          "hive.optimize.dynamic.partition.hashjoin", "false");

  /** On the hot partition, stock Hive's vectorized window fails for too many open files. */
  private static final Map<String, String> WINDOWS_ROW_BY_ROW =
      Map.of("hive.vectorized.execution.ptf.enabled", "false");

  private static final Map<String, String> AS_WRITTEN =
      Map.of(
          "hive.optimize.reducededuplication",
          "false",
          "hive.optimize.sort.dynamic.partition.threshold",
          "-1");

  private Steps() {}

  static List<Workload> all() {
    return List.of(
        of(
            "function-key",
            TOTALS.formatted("events e JOIN products p ON same(e.hot) = p.product"),
            "",
            Goal.WATCHED_JOIN),
        of(
            "aggregate-key",
            TOTALS.formatted(
                "(SELECT id, max(hot) k, sum(amount) amount FROM events GROUP BY id) e JOIN products p ON e.k = p.product"),
            "",
            Goal.WATCHED_JOIN),
        write(),
        of("latest-row", LATEST.formatted("hot"), "", Goal.LATEST_ROW),
        of(
            "distinct",
            DISTINCT.formatted("hot"),
            "SELECT hot, count(u) n, sum(part) total FROM (SELECT hot, id DIV 2 u, sum(amount) part FROM events GROUP BY hot, id DIV 2) t GROUP BY hot",
            Goal.OTHER_STEP),
        outerJoin(),
        fullJoin(),
        of(
                "many-to-many",
                "SELECT count(*) n, sum(a.amount * b.amount) total FROM events a JOIN (SELECT pair, amount FROM events WHERE pair < 1000) b ON a.pair = b.pair",
                "SELECT count(*) n, sum(a.amount * b.amount) total FROM (SELECT pair, amount, IF(pair = -1, CAST(id % 32 AS INT), 0) salt FROM events) a JOIN"
                    + " (SELECT pair, amount, salt FROM events LATERAL VIEW explode(IF(pair = -1, "
                    + Workload.SALTS
                    + ", array(0))) s AS salt WHERE pair < 1000) b ON a.pair = b.pair AND a.salt = b.salt WHERE a.pair < 1000",
                Goal.OTHER_STEP)
            .with(Map.of("hive.auto.convert.join", "false")),
        of(
                "grouped-join",
                GROUPED.formatted("hot"),
                "SELECT e.hot, sum(n) n, sum(amount * price) takings FROM (SELECT hot, count(*) n, sum(amount) amount FROM events GROUP BY hot) e JOIN products p ON e.hot = p.product GROUP BY e.hot",
                Goal.OTHER_STEP)
            .with(MERGED_SHUFFLES),
        sessions(),
        Workload.plain(
            "even-watched",
            TOTALS.formatted("events e JOIN products p ON same(e.even) = p.product")),
        watchedJoin("pieces"),
        watchedJoin("crumbs"),
        watchedWrite("pieces"),
        watchedWrite("crumbs"),
        Workload.plain("even-window", LATEST.formatted("even")),
        Workload.plain("even-distinct", DISTINCT.formatted("even")),
        Workload.plain(
            "even-outer-join",
            TOTALS.formatted("products p LEFT JOIN events e ON p.product = e.even")),
        Workload.plain(
                "even-many-to-many",
                "SELECT count(*) n, sum(a.amount * b.amount) total FROM events a JOIN (SELECT even, amount FROM events WHERE id % 100 = 0) b ON a.even = b.even")
            .with(Map.of("hive.auto.convert.join", "false")),
        Workload.plain("even-grouped-join", GROUPED.formatted("even")).with(MERGED_SHUFFLES),
        Workload.plain("even-sessions", SESSIONS.formatted("even", "events"))
            .with(WINDOWS_ROW_BY_ROW));
  }

  private static Workload of(String name, String query, String byHand, Goal goal) {
    Workload workload = Workload.plain(name, query);
    if (!byHand.isEmpty()) {
      workload.queries().put(Variant.HAND_SPLIT, byHand);
    }
    return new Workload(
        name, workload.queries(), Map.of(), AS_WRITTEN, Optional.of(goal), List.of());
  }

  /** By hand, the hot key is cut into chunks of ids, and each learns the sessions before it. */
  private static Workload sessions() {
    String chunked =
        "(SELECT hot, id, IF(hot = " + HOT + ", id DIV 20000, -1) chunk FROM events) e";
    String byHand =
        """
        WITH numbered AS (%s),
        chunks AS (SELECT chunk, min(id) first_id, max(id) last_id, max(session) sessions FROM numbered WHERE chunk >= 0 GROUP BY chunk),
        offsets AS (
          SELECT chunk, sum(sessions + opens) OVER (ORDER BY chunk ROWS UNBOUNDED PRECEDING) - sessions earlier
          FROM (SELECT chunk, sessions, IF(first_id - lag(last_id) OVER (ORDER BY chunk) > 3, 1, 0) opens FROM chunks) c)
        SELECT count(*) n, sum(session + coalesce(earlier, 0)) total FROM numbered n LEFT JOIN offsets o ON n.chunk = o.chunk"""
            .formatted(NUMBERED.formatted("hot, chunk", chunked));
    return of("sessions", SESSIONS.formatted("hot", "events"), byHand, Goal.OTHER_STEP)
        .with(WINDOWS_ROW_BY_ROW)
        .byHandWith(
            Map.of(
                "hive.auto.convert.join.noconditionaltask.size", "100000000000",
                "hive.auto.convert.join.hashtable.max.entries", "-1"));
  }

  /** Without the hash join, whose gain would hide what the watch costs. */
  private static Workload watchedJoin(String table) {
    return Workload.plain(
            "watched-join-" + table,
            "SELECT id, category FROM %s e JOIN products p ON same(e.even) = p.product"
                .formatted(table))
        .with(Map.of("hive.auto.convert.join", "false", "unskew.hash.join", "false"));
  }

  private static Workload watchedWrite(String table) {
    return Workload.plain(
            "watched-write-" + table,
            "INSERT INTO result PARTITION (day) SELECT id, even, same(day) FROM " + table)
        .after(
            "CREATE TABLE result (id BIGINT, product STRING) PARTITIONED BY (day STRING) STORED AS ORC")
        .with(Map.of("hive.optimize.sort.dynamic.partition.threshold", "1"));
  }

  private static Workload write() {
    String insert = "INSERT INTO result PARTITION (day) SELECT id, amount, even, day FROM events";
    return of(
            "hot-partition",
            insert,
            insert + " DISTRIBUTE BY day, IF(day = 'day_0', pmod(hash(id), 12), 0)",
            Goal.WATCHED_WRITE)
        .after(
            "CREATE TABLE result (id BIGINT, amount BIGINT, product STRING) PARTITIONED BY (day STRING) STORED AS ORC")
        .with(Map.of("hive.optimize.sort.dynamic.partition.threshold", "1"));
  }

  /** By hand, the hot key is taken out of both sides and joined by itself. */
  private static Workload fullJoin() {
    String select = "SELECT category, price, amount FROM ";
    String split =
        select
            + "(SELECT * FROM products WHERE product <> %1$s) p FULL JOIN (SELECT * FROM events WHERE NOT (hot <=> %1$s)) e ON p.product = e.hot UNION ALL "
                .formatted(HOT)
            + select
            + "products p JOIN events e ON p.product = e.hot WHERE p.product = "
            + HOT;
    return of(
        "full-join",
        TOTALS.formatted("products p FULL JOIN events e ON p.product = e.hot"),
        TOTALS.formatted("(" + split + ") j"),
        Goal.OTHER_STEP);
  }

  private static Workload outerJoin() {
    String joined =
        "SELECT category, price, amount FROM products p LEFT JOIN events e ON p.product = e.hot";
    String split =
        joined
            + " WHERE p.product <> "
            + HOT
            + " UNION ALL "
            + joined.replace("LEFT ", "")
            + " WHERE p.product = "
            + HOT;
    return of(
        "outer-join",
        TOTALS.formatted("(" + joined + ") j"),
        TOTALS.formatted("(" + split + ") j"),
        Goal.OTHER_STEP);
  }
}
