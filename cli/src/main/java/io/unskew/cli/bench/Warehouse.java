package io.unskew.cli.bench;

import io.unskew.embedded.HiveSession;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** The benchmark's tables at one size. {@code orders} has a key column for each kind of skew. */
public record Warehouse(long orders) {
  static final int FILES = 32;
  public static final String BEST_SELLER = product(1);

  private static final long ORDERS_PER_PRODUCT = 20;
  private static final int MODELS = 500;
  private static final int COLORS = 200;
  private static final int SERIES = 50;

  public static String product(long number) {
    return "product_" + Long.toString(10_000_000 + number).substring(1);
  }

  public long products() {
    return Math.max(1000, orders / ORDERS_PER_PRODUCT);
  }

  /** Order lines with a column {@code id} and a column {@code amount}, but no key yet. */
  public OrcTable orderLines() {
    return new OrcTable("orders", orders, FILES)
        .number("id", (row, random) -> row)
        .number("amount", (row, random) -> 1 + random.nextInt(100));
  }

  /** A product for each row, the best seller for this share of them. */
  public OrcTable.Values bestSeller(double share) {
    return (row, random) ->
        random.nextDouble() < share ? BEST_SELLER : product(random.nextLong(products()));
  }

  public OrcTable productTable() {
    return new OrcTable("products", products(), 4)
        .text("product", (row, random) -> product(row))
        .text("category", (row, random) -> "category_" + row % 40)
        .number("price", (row, random) -> 1 + random.nextInt(500));
  }

  /** Creates the tables in a database of their own, and makes it the current one. */
  void create(HiveSession session, Path data) throws IOException {
    session.execute("CREATE DATABASE rows_" + orders, "USE rows_" + orders);
    for (OrcTable table : tables()) {
      table.create(session, folder(data));
    }
    // An expert's split needs these, or Hive does not see that the hot part fits a map join.
    session.execute(
        "ANALYZE TABLE products COMPUTE STATISTICS FOR COLUMNS",
        "ANALYZE TABLE reviews COMPUTE STATISTICS FOR COLUMNS");
  }

  Path folder(Path data) {
    return data.resolve("rows_" + orders);
  }

  private List<OrcTable> tables() {
    long products = products();
    return List.of(
        orderLines()
            .text("hot30", bestSeller(0.3))
            .text("hot80", bestSeller(0.8))
            .text("even", bestSeller(0))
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
        productTable(),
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
