package io.unskew.it;

/**
 * The tables that most tests share. Of the 20,000 orders, 40% are for product {@code best-seller},
 * number 7; 30% have no customer; and {@code slot} is even.
 */
public final class Shop {
  public static final int ORDERS = 20_000;
  public static final String JOIN =
      "SELECT o.id, o.product, p.category FROM orders o JOIN products p ON o.product = p.product";

  private Shop() {}

  public static TestHive open() {
    return open(TestHive.get());
  }

  public static TestHive open(TestHive hive) {
    return hive.once(
        "shop",
        "CREATE TABLE numbers STORED AS ORC AS SELECT n FROM (SELECT posexplode(split(space(%d), ' ')) AS (n, s)) t"
            .formatted(ORDERS - 1),
        """
        CREATE TABLE orders STORED AS ORC AS
        SELECT n AS id,
               IF(n % 5 < 2, 'best-seller', concat('p', n % 2003)) AS product,
               IF(n % 5 < 2, 7, 10 + n % 2003) AS product_no,
               IF(n % 10 > 6, NULL, n % 997) AS customer,
               n % 1999 AS slot,
               n % 13 AS amount,
               concat('2026-06-0', 1 + n % 3) AS day
        FROM numbers""",
        // Some products have no orders, some orders no product, and the best seller has two rows.
        """
        CREATE TABLE products STORED AS ORC AS
        SELECT IF(n < 2, 'best-seller', concat('p', n + 50)) AS product,
               IF(n < 2, 7, 60 + n) AS product_no,
               concat('c', n % 7) AS category,
               n % 11 AS weight
        FROM numbers WHERE n < 2100""",
        """
        CREATE TABLE customers STORED AS ORC AS
        SELECT IF(n < 3, NULL, n) AS customer, concat('name', n) AS name, IF(n % 2 = 0, 0, n % 200) AS city
        FROM numbers WHERE n < 1100""",
        "CREATE TABLE slots STORED AS ORC AS SELECT n AS slot, n % 3 AS shift FROM numbers WHERE n < 2000");
  }
}
