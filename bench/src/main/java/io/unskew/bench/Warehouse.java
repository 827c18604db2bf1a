package io.unskew.bench;

import static io.unskew.cli.data.Shop.product;

import io.unskew.cli.data.OrcTable;
import io.unskew.cli.data.Shop;
import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The benchmark's tables at one size. {@code orders} has a key column for each kind of skew. */
record Warehouse(long orders) {
  private static final int MODELS = 500;
  private static final int COLORS = 200;
  private static final int SERIES = 50;
  private static final int DAYS = 20;

  /**
   * Without these statistics, Hive does not see which part of an expert's split fits a map join.
   */
  private static final Set<String> ANALYZED = Set.of("products", "reviews", "customers", "regions");

  /** Creates the wanted tables in a database of their own, and makes it the current one. */
  void create(HiveSession session, Path data, Predicate<String> isWanted) throws IOException {
    session.execute(
        "CREATE DATABASE rows_" + orders,
        "USE rows_" + orders,
        "CREATE TEMPORARY FUNCTION same AS '" + Same.class.getName() + "'");
    for (OrcTable table :
        Stream.concat(tables().stream(), new WideTables(orders / 5 * 2).all().stream()).toList()) {
      if (isWanted.test(table.name())) {
        table.create(session::execute, folder(data));
        if (ANALYZED.contains(table.name())) {
          session.execute("ANALYZE TABLE " + table.name() + " COMPUTE STATISTICS FOR COLUMNS");
        }
      }
    }
  }

  Path folder(Path data) {
    return data.resolve("rows_" + orders);
  }

  /** Even keys in many small files, where a cost for each source task and reducer weighs most. */
  private OrcTable smallTasks(String name, int files, Shop shop) {
    return new OrcTable(name, orders, files)
        .number("id", (row, random) -> row)
        .text("even", shop.bestSeller(0))
        .text("day", (row, random) -> "day_" + random.nextInt(10 * DAYS));
  }

  private List<OrcTable> tables() {
    Shop shop = new Shop(orders);
    long products = shop.products();
    return List.of(
        shop.orderLines()
            .text("hot30", shop.bestSeller(0.3))
            .text("hot80", shop.bestSeller(0.8))
            .text("even", shop.bestSeller(0))
            // Log-uniform ranks follow Zipf's law with exponent 1.
            .text(
                "zipf",
                (row, random) -> product((long) Math.pow((double) products, random.nextDouble())))
            .text(
                "sparse",
                (row, random) ->
                    random.nextDouble() < 0.6 ? null : product(random.nextLong(products)))
            .number(
                "model", (row, random) -> random.nextDouble() < 0.6 ? -1 : random.nextInt(MODELS))
            .number(
                "color", (row, random) -> random.nextDouble() < 0.7 ? 1 : random.nextInt(COLORS)),
        new OrcTable("events", orders, 2 * Runner.REDUCERS)
            .number("id", (row, random) -> row)
            .number("amount", (row, random) -> 1 + random.nextInt(100))
            .text("hot", shop.bestSeller(0.6))
            .text("even", shop.bestSeller(0))
            .text(
                "day",
                (row, random) ->
                    "day_" + (random.nextDouble() < 0.6 ? 0 : 1 + random.nextInt(DAYS)))
            // Joined with itself, its one frequent key makes six rows for each of the table's.
            .number(
                "pair",
                (row, random) -> random.nextDouble() * orders < Math.sqrt(6.0 * orders) ? -1 : row),
        smallTasks("pieces", 60, shop),
        smallTasks("crumbs", 1000, shop),
        shop.productTable(),
        // Its own hot key, product 2, has about fourteen orders; the best seller has one review.
        new OrcTable("reviews", 2 * products, 4)
            .text("product", (row, random) -> product(row < products ? row : 2))
            .number("stars", (row, random) -> 1 + random.nextInt(5)),
        new OrcTable("models", MODELS, 1)
            .number("model", (row, random) -> row)
            .number("series", (row, random) -> row % SERIES),
        new OrcTable("colors", (long) COLORS * SERIES, 1)
            .number("code", (row, random) -> row % COLORS)
            .number("series", (row, random) -> row / COLORS)
            .text("shade", (row, random) -> "shade_" + row));
  }
}
