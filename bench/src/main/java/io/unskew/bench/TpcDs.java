package io.unskew.bench;

import static java.util.stream.Collectors.joining;

import io.trino.tpcds.Session;
import io.trino.tpcds.Table;
import io.trino.tpcds.column.Column;
import io.trino.tpcds.column.ColumnType;
import io.unskew.cli.hive.Sql;
import io.unskew.embedded.HiveSession;
import java.io.BufferedWriter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** TPC-DS tables at a small scale, with the skew that a real warehouse has. */
public final class TpcDs {
  private static final double SCALE = 0.1;
  private static final int FILES_OF_A_FACT = 32;

  /**
   * Columns that get a guest customer, NULLs, a best seller or one big store, by a hash of the row.
   */
  private static final Map<String, String> SKEW =
      Map.of(
          "ss_customer_sk", "CASE WHEN %2$s < 30 THEN 1 WHEN %2$s < 45 THEN NULL ELSE %1$s END",
          "sr_customer_sk", "IF(%2$s < 30, 1, %1$s)",
          "ss_item_sk", "IF(%2$s < 35, 7, %1$s)",
          "ss_store_sk", "IF(%2$s < 55, 1, 2 + %2$s %% 11)",
          "ss_promo_sk", "IF(%2$s < 70, NULL, %1$s)");

  private TpcDs() {}

  static void create(HiveSession session, Path folder) throws IOException {
    session.execute("CREATE DATABASE tpcds", "USE tpcds");
    for (Table table :
        List.of(
            Table.STORE_SALES,
            Table.STORE_RETURNS,
            Table.CUSTOMER,
            Table.CUSTOMER_ADDRESS,
            Table.ITEM,
            Table.STORE,
            Table.PROMOTION,
            Table.DATE_DIM)) {
      boolean fact = table == Table.STORE_SALES || table == Table.STORE_RETURNS;
      // The dimensions are of scale 1, so that they stay too large for a map join.
      create(
          session,
          folder,
          table,
          fact ? SCALE : 1,
          table == Table.STORE_SALES ? FILES_OF_A_FACT : 1,
          "true");
    }
  }

  /** One table, in so many files, with the generated rows that meet {@code condition}. */
  public static void create(
      HiveSession session, Path folder, Table table, double scale, int files, String condition)
      throws IOException {
    Path text = Files.createDirectories(folder.resolve(table.getName()));
    write(table, scale, text.resolve("rows"));
    List<Column> columns = List.of(table.getColumns());
    String declared =
        columns.stream()
            .map(column -> column.getName() + " " + typeOf(column.getType()))
            .collect(joining(", "));
    session.execute(
        "CREATE EXTERNAL TABLE text (%s) LOCATION %s"
            .formatted(declared, Sql.string(text.toString())),
        "CREATE TABLE %s (%s) STORED AS ORC".formatted(table.getName(), declared));
    session.with(
        Map.of("mapreduce.job.reduces", Integer.toString(files)),
        () ->
            session.query(
                "INSERT INTO %s SELECT %s FROM text WHERE %s DISTRIBUTE BY %s"
                    .formatted(
                        table.getName(),
                        columns.stream().map(TpcDs::skewed).collect(joining(", ")),
                        condition,
                        columns.get(1).getName())));
    session.execute(
        "DROP TABLE text", "ANALYZE TABLE " + table.getName() + " COMPUTE STATISTICS FOR COLUMNS");
  }

  private static void write(Table table, double scale, Path file) throws IOException {
    Session generator = Session.getDefaultSession().withScale(scale).withTable(table);
    try (BufferedWriter out = Files.newBufferedWriter(file)) {
      for (List<List<String>> rows : io.trino.tpcds.Results.constructResults(table, generator)) {
        out.write(
            rows.get(0).stream()
                .map(value -> value == null ? "\\N" : value)
                .collect(joining("\u0001", "", "\n")));
      }
    }
  }

  private static String skewed(Column column) {
    String name = column.getName();
    String draw =
        "pmod(murmur_hash('%1$s', %2$sticket_number, %2$sitem_sk), 100)"
            .formatted(name, name.substring(0, 3));
    return SKEW.getOrDefault(name, "%1$s").formatted(name, draw) + " AS " + name;
  }

  private static String typeOf(ColumnType type) {
    return switch (type.getBase()) {
      case IDENTIFIER -> "BIGINT";
      case INTEGER -> "INT";
      case DATE -> "DATE";
      case DECIMAL ->
          "DECIMAL(%d,%d)"
              .formatted(type.getPrecision().orElseThrow(), type.getScale().orElseThrow());
      case CHAR, VARCHAR, TIME -> "STRING";
    };
  }
}
