package io.unskew.cli.compare;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.HiveClient.Column;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.script.ReadOnlyQuery;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Function;
import org.apache.commons.lang3.StringUtils;

/**
 * A query's rows, boiled down in Hive to three numbers that do not depend on their order.
 *
 * @param checksum the sum of 60 bits of each row's MD5
 * @param roundedChecksum the same with doubles cut to about 7 digits, since the last digits of a
 *     floating-point sum depend on the order of its terms
 */
public record Digest(long rows, String checksum, String roundedChecksum) {
  /** The query that computes the digest of {@code query}, whose columns Hive is asked for. */
  static String sql(HiveClient hive, ReadOnlyQuery query) {
    List<Column> columns = columnsOf(hive, query);
    Function<String, String> ofRows =
        doubleAs -> checksum(columns.stream().map(column -> text(column, doubleAs)).toList());
    boolean hasDoubles = columns.stream().anyMatch(column -> column.type().equals("double"));
    return select(
        query,
        List.of("count(*)", ofRows.apply("DOUBLE"), hasDoubles ? ofRows.apply("FLOAT") : "''"));
  }

  static List<Column> columnsOf(HiveClient hive, ReadOnlyQuery query) {
    return hive.columns(query.with() + "SELECT * FROM " + query.asSubquery() + " LIMIT 0");
  }

  /** The unique constant keeps Hive's results cache from answering in the query's place. */
  static String select(ReadOnlyQuery query, List<String> aggregates) {
    return "%sSELECT %s, '%s' FROM %s"
        .formatted(
            query.with(), String.join(", ", aggregates), UUID.randomUUID(), query.asSubquery());
  }

  static String nameOf(Column column) {
    return StringUtils.removeStart(column.name(), "q.");
  }

  static Digest read(ResultSet row) throws SQLException {
    String exact = Objects.toString(row.getString(2), "0");
    return new Digest(row.getLong(1), exact, StringUtils.defaultIfEmpty(row.getString(3), exact));
  }

  boolean equalsAfterRounding(Digest other) {
    return rows == other.rows && roundedChecksum.equals(other.roundedChecksum);
  }

  /**
   * Each value follows its length, so that ('a', 'bc') differs from ('ab', 'c') and NULL from
   * 'NULL'.
   */
  static String checksum(List<String> texts) {
    String row =
        texts.stream()
            .map("coalesce(concat(length(%1$s), ':', %1$s), 'NULL')"::formatted)
            .collect(joining(", "));
    return "sum(CAST(conv(substr(md5(concat(" + row + ")), 1, 15), 16, 10) AS DECIMAL(19, 0)))";
  }

  static String text(Column column, String doubleAs) {
    String name = "q." + Sql.name(nameOf(column));
    String value =
        switch (column.type()) {
          case "binary" -> "hex(" + name + ")";
          case "double" -> "CAST(" + name + " AS " + doubleAs + ")";
          // Hive cannot cast an array, a map or a struct to a string.
          default -> column.isComplex() ? "hash(" + name + ")" : name;
        };
    return "CAST(" + value + " AS STRING)";
  }
}
