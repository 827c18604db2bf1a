package io.unskew.bench;

import java.util.List;
import java.util.Map;

/** The workloads on the {@link WideTables} whose straggler is a writer. */
final class WideWrites {
  private static final String SELECT =
      "SELECT id, customer, item, store, qty, price, discount, sold_at, sold_on, coupon, customer_code, channel";
  private static final String TABLE =
      "CREATE TABLE result (id BIGINT, customer BIGINT, item INT, store INT, qty INT, price DECIMAL(9,2), discount DECIMAL(9,2),"
          + " sold_at TIMESTAMP, sold_on DATE, coupon STRING, customer_code STRING, channel VARCHAR(12)) %s STORED AS ORC";
  private static final String INSERT = "INSERT INTO result " + SELECT + " FROM sales";
  private static final String BUCKETS =
      "CLUSTERED BY (customer) %s INTO " + WideTables.REDUCERS + " BUCKETS";

  /** A key of which half the sales have none, and a second join on what the first one found. */
  private static final String CHAINED =
      "SELECT s.id, s.item, s.store, s.qty, s.price, s.discount, s.sold_at, s.sold_on, s.coupon, s.channel, c.name, r.country"
          + " FROM sales s LEFT JOIN customers c ON nullif(s.customer, "
          + WideTables.GUEST
          + ") = c.customer"
          + " LEFT JOIN (SELECT customer, region, code country FROM customers) r ON c.customer + 1 = r.customer";

  private static final String JOINED =
      "SELECT s.id, s.item, s.store, s.qty, s.price, s.discount, s.sold_at, s.sold_on, s.coupon, s.channel, c.name"
          + " FROM sales s JOIN customers c ON s.customer = c.customer";

  private WideWrites() {}

  static List<Workload> all() {
    return List.of(
        of("buckets", INSERT, Goal.STITCHED_WRITE).after(TABLE.formatted(BUCKETS.formatted(""))),
        of("sorted-buckets", INSERT, Goal.STITCHED_WRITE)
            .after(TABLE.formatted(BUCKETS.formatted("SORTED BY (sold_at)"))),
        of("distribute-by", INSERT + " DISTRIBUTE BY customer", Goal.STITCHED_WRITE)
            .after(TABLE.formatted("")),
        of("order-by", INSERT + " ORDER BY sold_at", Goal.ORDERED_WRITE).after(TABLE.formatted("")),
        of(
                "four-partitions",
                "INSERT INTO result PARTITION (quarter) " + SELECT + ", store % 4 FROM sales",
                Goal.EVEN_WRITE)
            .after(TABLE.formatted("PARTITIONED BY (quarter INT)"))
            .with(Map.of("hive.optimize.sort.dynamic.partition.threshold", "1")),
        of("chained-etl", CHAINED, Goal.EVEN_WRITE),
        of("filtered-join", JOINED + " WHERE s.item % 4 + c.region % 4 = 3", Goal.EVEN_WRITE),
        of(
            "map-joined",
            JOINED.replace("c.name", "r.country").replace(" JOIN", " LEFT JOIN")
                + " JOIN regions r ON coalesce(c.region, s.store) = r.region",
            Goal.EVEN_WRITE));
  }

  private static Workload of(String name, String query, Goal goal) {
    return Workload.plain(name, query)
        .with(Map.of("mapreduce.job.reduces", Integer.toString(WideTables.REDUCERS)))
        .aimingAt(goal);
  }
}
