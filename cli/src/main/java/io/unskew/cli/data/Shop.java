package io.unskew.cli.data;

/** The generated orders and products of a shop with one best seller. */
public record Shop(long orders) {
  public static final String BEST_SELLER = product(1);

  private static final int ORDER_FILES = 32;
  private static final long ORDERS_PER_PRODUCT = 20;

  public static String product(long number) {
    return "product_" + Long.toString(10_000_000 + number).substring(1);
  }

  public long products() {
    return Math.max(1000, orders / ORDERS_PER_PRODUCT);
  }

  /** Order lines with a column {@code id} and a column {@code amount}, but no key yet. */
  public OrcTable orderLines() {
    return new OrcTable("orders", orders, ORDER_FILES)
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
}
