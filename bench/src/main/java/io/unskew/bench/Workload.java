package io.unskew.bench;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.data.Shop;
import io.unskew.cli.hive.Sql;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** One query, as a user writes it and as an expert would rewrite it. */
record Workload(
    String name,
    Map<Variant, String> queries,
    Map<String, String> settings,
    Map<String, String> settingsByHand,
    Optional<Goal> goal,
    List<String> setUp) {
  private static final String CONTROL = "even";

  static final String SALTS =
      IntStream.range(0, Runner.REDUCERS)
          .mapToObj(Integer::toString)
          .collect(joining(", ", "array(", ")"));
  private static final String ROWS = "SELECT id, amount, category, price FROM (%s) j";
  private static final String TOTALS =
      "SELECT category, count(*) orders, sum(amount * price) takings FROM (%s) j GROUP BY category";

  static List<Workload> all() {
    List<String> bestSeller = List.of(Shop.BEST_SELLER);
    List<String> topTwenty = LongStream.rangeClosed(1, 20).mapToObj(Shop::product).toList();
    List<Workload> joins =
        List.of(
            products("hot30-rows", "hot30", bestSeller, ROWS)
                .also(Variant.SALT_FORCED, Variant.MAPREDUCE),
            products("hot80-rows", "hot80", bestSeller, ROWS)
                .also(Variant.SALT_FORCED, Variant.MAPREDUCE),
            products("hot30-totals", "hot30", bestSeller, TOTALS).also(Variant.TRANSPOSED),
            products("hot80-totals", "hot80", bestSeller, TOTALS).also(Variant.TRANSPOSED),
            products("zipf", "zipf", topTwenty, TOTALS),
            nulls(),
            chain(),
            bothHot(),
            of(CONTROL, TOTALS.formatted(join("orders", "even", "products", "")), Map.of()));
    return Stream.of(WideJoins.all(), WideWrites.all(), joins, Steps.all())
        .flatMap(List::stream)
        .toList();
  }

  static Workload plain(String name, String query) {
    return of(name, query, Map.of());
  }

  Workload with(Map<String, String> others) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(others);
    return new Workload(name, queries, all, settingsByHand, goal, setUp);
  }

  Workload byHandWith(Map<String, String> expertsSettings) {
    return new Workload(name, queries, settings, expertsSettings, goal, setUp);
  }

  Workload aimingAt(Goal target) {
    return new Workload(name, queries, settings, settingsByHand, Optional.of(target), setUp);
  }

  /** The statement runs before each of the workload's, and is not timed. */
  Workload after(String statement) {
    return new Workload(name, queries, settings, settingsByHand, goal, List.of(statement));
  }

  boolean reads(String table) {
    return Stream.concat(queries.values().stream(), setUp.stream())
        .anyMatch(Pattern.compile("\\b" + table + "\\b").asPredicate());
  }

  /** A query without skew, which Unskew must not slow down. */
  boolean isControl() {
    return name.startsWith(CONTROL);
  }

  private static Workload of(String name, String plain, Map<Variant, String> rewrites) {
    Map<Variant, String> queries = new EnumMap<>(Variant.class);
    queries.put(Variant.STOCK, plain);
    queries.put(Variant.UNSKEW, plain);
    queries.putAll(rewrites);
    return new Workload(name, queries, Map.of(), Map.of(), Optional.empty(), List.of());
  }

  Map<String, String> settingsOf(Variant variant) {
    Map<String, String> all = new HashMap<>(settings);
    all.putAll(variant == Variant.HAND_SPLIT ? settingsByHand : variant.settings());
    return all;
  }

  /** Adds variants that run the SQL as the user wrote it. */
  Workload also(Variant... variants) {
    Arrays.stream(variants).forEach(variant -> queries.put(variant, queries.get(Variant.STOCK)));
    return this;
  }

  private static String join(String orders, String key, String products, String more) {
    return "SELECT o.id, o.amount, p.category, p.price FROM %s o JOIN %s p ON o.%s = p.product%s"
        .formatted(orders, products, key, more);
  }

  private static Workload products(String name, String key, List<String> hotKeys, String tail) {
    String hot = hotKeys.stream().map(Sql::string).collect(joining(", ", " IN (", ")"));
    String salted =
        join(
            "(SELECT *, IF(%s, CAST(id %% %d AS INT), 0) salt FROM orders)"
                .formatted(key + hot, Runner.REDUCERS),
            key,
            "(SELECT * FROM products LATERAL VIEW explode(IF(product%s, %s, array(0))) s AS salt)"
                .formatted(hot, SALTS),
            " AND o.salt = p.salt");
    String split =
        join("orders", key, "products", " WHERE p.product" + hot)
            + " UNION ALL "
            + join("orders", key, "products", " WHERE o." + key + " NOT" + hot);
    return of(
        name,
        tail.formatted(join("orders", key, "products", "")),
        Map.of(
            Variant.HAND_SALTED,
            tail.formatted(salted),
            Variant.HAND_SPLIT,
            tail.formatted(split)));
  }

  private static Workload nulls() {
    String select =
        "SELECT o.id, o.amount, p.category, p.price FROM orders o LEFT JOIN products p ON ";
    String split =
        select
            + "o.sparse = p.product WHERE o.sparse IS NOT NULL UNION ALL"
            + " SELECT id, amount, CAST(NULL AS STRING), CAST(NULL AS BIGINT) FROM orders WHERE sparse IS NULL";
    return of(
        "nulls",
        select + "o.sparse = p.product",
        Map.of(
            Variant.HAND_SALTED,
            select + "coalesce(o.sparse, concat('none_', o.id % 1000)) = p.product",
            Variant.HAND_SPLIT,
            ROWS.formatted(split)));
  }

  /** The small tables would fit map joins; the case that users report has those switched off. */
  private static Workload chain() {
    String select =
        "SELECT o.id, o.amount, m.series, c.shade FROM orders o LEFT JOIN models m ON %s = m.model"
            + " LEFT JOIN colors c ON o.color = c.code AND %s = c.series";
    String plain = select.formatted("o.model", "m.series");
    String split =
        plain
            + " WHERE o.model <> -1 UNION ALL SELECT id, amount, CAST(NULL AS BIGINT), CAST(NULL AS STRING) FROM orders WHERE model = -1";
    Workload chain =
        of(
            "chain",
            plain,
            Map.of(
                Variant.HAND_SALTED,
                select.formatted(
                    "IF(o.model = -1, -1 - o.id % 1000, o.model)",
                    "coalesce(m.series, -1 - o.id % 1000)"),
                Variant.HAND_SPLIT,
                "SELECT * FROM (" + split + ") j"));
    return chain.with(Map.of("hive.auto.convert.join", "false"));
  }

  /** Each side has a hot key of its own. */
  private static Workload bothHot() {
    String select =
        "SELECT r.stars, count(*) orders, sum(o.amount) amount FROM %s o JOIN %s r ON o.hot30 = r.product%s GROUP BY r.stars";
    String side =
        "(SELECT * FROM %1$s LATERAL VIEW explode(CASE %2$s WHEN '%3$s' THEN array(CAST(%5$s %% %6$d AS INT)) WHEN '%4$s' THEN %7$s ELSE array(0) END) s AS salt)";
    String other = Shop.product(2);
    String salted =
        select.formatted(
            side.formatted(
                "orders", "hot30", Shop.BEST_SELLER, other, "id", Runner.REDUCERS, SALTS),
            side.formatted(
                "reviews", "product", other, Shop.BEST_SELLER, "stars", Runner.REDUCERS, SALTS),
            " AND o.salt = r.salt");
    return of(
        "both-hot", select.formatted("orders", "reviews", ""), Map.of(Variant.HAND_SALTED, salted));
  }
}
