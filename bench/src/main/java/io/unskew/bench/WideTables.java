package io.unskew.bench;

import io.unskew.cli.data.OrcTable;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;

/**
 * Sales and customers with the columns that real ones have. A guest customer has half of the sales.
 */
record WideTables(long sales) {
  static final int REDUCERS = 16;
  static final long GUEST = 1;

  private static final int REGIONS = 50;
  private static final int FIRST_DAY = 19_000;
  private static final int DAYS = 730;
  private static final List<String> CHANNELS = List.of("shop", "web", "app", "phone", "partner");

  List<OrcTable> all() {
    return List.of(
        salesTable(), customerTable(), regionTable(), visits("arrivals"), visits("offers"));
  }

  private long customers() {
    return Math.max(1000, sales / 16);
  }

  /** By the row's number, so that several columns can name the same customer. */
  private long customerOf(long row) {
    long mixed = new SplittableRandom(row).nextLong(2 * customers());
    return mixed < customers() ? mixed : GUEST;
  }

  private OrcTable salesTable() {
    return new OrcTable("sales", sales, REDUCERS)
        .number("id", (row, random) -> row)
        .number("customer", (row, random) -> customerOf(row))
        .column("item", "int", (row, random) -> random.nextInt(20_000))
        .column("store", "int", (row, random) -> random.nextInt(300))
        .column("qty", "int", (row, random) -> 1 + random.nextInt(20))
        .column("price", "decimal(9,2)", (row, random) -> cents(99 + random.nextInt(50_000)))
        .column("discount", "decimal(9,2)", (row, random) -> cents(random.nextInt(4) * 250))
        .column(
            "sold_at",
            "timestamp",
            (row, random) ->
                Instant.ofEpochSecond(86_400L * FIRST_DAY + random.nextInt(86_400 * DAYS)))
        .column("sold_on", "date", (row, random) -> FIRST_DAY + random.nextInt(DAYS))
        .column(
            "channel",
            "varchar(12)",
            (row, random) -> CHANNELS.get(random.nextInt(CHANNELS.size())))
        .text(
            "coupon",
            (row, random) -> random.nextInt(5) == 0 ? "coupon_" + random.nextInt(1000) : null)
        .text("customer_code", (row, random) -> code(customerOf(row)))
        .column("customer_region", "int", (row, random) -> customerOf(row) % REGIONS)
        .column(
            "tags",
            "array<string>",
            (row, random) -> List.of("tag_" + random.nextInt(9), "tag_" + random.nextInt(90)));
  }

  private OrcTable customerTable() {
    return new OrcTable("customers", customers(), 2)
        .number("customer", (row, random) -> row)
        .text("code", (row, random) -> code(row))
        .column(
            "name",
            "varchar(40)",
            (row, random) -> "name_" + Long.toString(random.nextLong(1L << 50), 36))
        .column("segment", "varchar(12)", (row, random) -> "segment_" + row % 12)
        .column("region", "int", (row, random) -> row % REGIONS)
        .column("since", "date", (row, random) -> FIRST_DAY + random.nextInt(DAYS / 4))
        .column("till", "date", (row, random) -> FIRST_DAY + DAYS - random.nextInt(DAYS / 4));
  }

  private static OrcTable regionTable() {
    return new OrcTable("regions", REGIONS, 1)
        .column("region", "int", (row, random) -> row)
        .text("country", (row, random) -> "country_" + row % 9);
  }

  /**
   * Two of these share a key that makes two rows for each sale: it has 4,000 on each side at 8
   * million.
   */
  private OrcTable visits(String name) {
    long hot = (long) Math.sqrt(2.0 * sales);
    return new OrcTable(name, 5 * hot, 2)
        .number("visitor", (row, random) -> row % 5 == 0 ? -1 : row)
        .number("amount", (row, random) -> 1 + random.nextInt(100));
  }

  private static String code(long customer) {
    return "customer-" + (10_000_000 + customer);
  }

  private static BigDecimal cents(int cents) {
    return BigDecimal.valueOf(cents, 2);
  }
}
