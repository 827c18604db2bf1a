package io.unskew.bench;

import io.unskew.embedded.Transactions;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The workloads on the {@link WideTables}: what users do after a skewed join. */
final class WideJoins {
  private static final String JOIN = " FROM sales s JOIN customers c ON s.customer = c.customer";
  private static final String TAKINGS = "sum(s.qty * s.price - s.discount) takings";
  private static final String TOTALS =
      "SELECT c.segment, count(*) n, " + TAKINGS + "%s GROUP BY c.segment";
  private static final String COLUMNS =
      "SELECT s.id, s.customer, s.item, s.store, s.qty, s.price, s.discount, s.sold_at, s.sold_on, s.coupon, c.name, c.segment, s.channel";
  private static final String TABLE =
      "CREATE TABLE result (id BIGINT, customer BIGINT, item INT, store INT, qty INT, price DECIMAL(9,2), discount DECIMAL(9,2),"
          + " sold_at TIMESTAMP, sold_on DATE, coupon STRING, name VARCHAR(40), segment VARCHAR(12)%s STORED AS ORC";

  private WideJoins() {}

  static List<Workload> all() {
    return Stream.concat(totals().stream(), Stream.concat(writes().stream(), others().stream()))
        .toList();
  }

  private static List<Workload> totals() {
    return List.of(
        besideAMapJoin(
            "int-totals", 0.4, "SELECT count(*) n, sum(s.qty) qty, max(c.region) region" + JOIN),
        besideAMapJoin(
            "decimal-totals",
            0.55,
            "SELECT c.segment, "
                + TAKINGS
                + ", avg(s.price) price, sum(CASE WHEN s.qty > 10 THEN s.discount ELSE 0 END) bulk"
                + JOIN
                + " GROUP BY c.segment"),
        // Hive's planner would rather join the two dimensions first, if it could.
        besideAMapJoin(
            "star",
            0.55,
            "SELECT r.country, count(*) n, "
                + TAKINGS
                + JOIN.replace("JOIN", "LEFT JOIN")
                + " LEFT JOIN regions r ON c.region = r.region GROUP BY r.country"),
        besideAMapJoin(
            "date-range",
            0.6,
            TOTALS.formatted(
                JOIN.replace("JOIN", "LEFT JOIN") + " AND s.sold_on BETWEEN c.since AND c.till")));
  }

  private static List<Workload> writes() {
    return List.of(
        besideAMapJoin("wide-table", 0.75, COLUMNS + JOIN),
        of("partitions", 0.75, "INSERT INTO result PARTITION (channel) " + COLUMNS + JOIN)
            .after(TABLE.formatted(") PARTITIONED BY (channel VARCHAR(12))")),
        of("transactional", 1, "INSERT INTO result " + COLUMNS + JOIN)
            .after(
                TABLE.formatted(", channel VARCHAR(12))")
                    + " TBLPROPERTIES ('transactional'='true')")
            .with(Transactions.SETTINGS));
  }

  private static List<Workload> others() {
    String totals = TOTALS.formatted(JOIN);
    return List.of(
        of(
            "union",
            1,
            "SELECT segment, count(*) n, sum(price) total FROM (SELECT c.segment, s.price"
                + JOIN
                + " UNION ALL SELECT channel, discount FROM sales WHERE store = 1) u GROUP BY segment"),
        of(
            "limit",
            1,
            "SELECT count(name) n, count(price) prices FROM (SELECT c.name, s.price"
                + JOIN
                + " LIMIT 50000) l"),
        of(
            "lateral-view",
            1,
            "SELECT word, sum(qty) qty FROM (SELECT c.segment, s.channel, s.qty"
                + JOIN
                + ") j LATERAL VIEW explode(array(segment, channel)) w AS word GROUP BY word"),
        of(
            "string-key",
            1,
            TOTALS.formatted(" FROM sales s JOIN customers c ON s.customer_code = c.code")),
        of("composite-key", 1, TOTALS.formatted(JOIN + " AND s.customer_region = c.region")),
        of(
            "complex-column",
            1,
            "SELECT s.tags[c.region % 2] tag, count(*) n"
                + JOIN
                + " GROUP BY s.tags[c.region % 2]"),
        of("parquet", 1, totals.replace("sales", "sales_as_parquet"))
            .after(
                "CREATE TABLE IF NOT EXISTS sales_as_parquet STORED AS PARQUET AS SELECT customer, qty, price, discount FROM sales"),
        of("spill", 1, totals).with(Map.of("unskew.admin.max.hash.table.bytes", "1000000")),
        // A GROUP BY would get as many reducers, and their million fetches would hide the join.
        of("1009-reducers", 1, "SELECT max(c.segment) segment, " + TAKINGS + JOIN)
            .with(Map.of("mapreduce.job.reduces", "1009")),
        of(
                "pairs",
                0.7,
                "SELECT count(*) n, sum(a.amount * o.amount) total FROM arrivals a JOIN offers o ON a.visitor = o.visitor")
            .with(Map.of("hive.auto.convert.join", "false")));
  }

  private static Workload besideAMapJoin(String name, double taskTime, String query) {
    return of(name, taskTime, query).also(Variant.MAP_JOIN);
  }

  private static Workload of(String name, double taskTime, String query) {
    return Workload.plain(name, query)
        .with(Map.of("mapreduce.job.reduces", Integer.toString(WideTables.REDUCERS)))
        .aimingAt(new Goal(1.1, taskTime, Double.NaN, Double.NaN));
  }
}
