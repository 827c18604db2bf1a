package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient.Column;
import io.unskew.cli.hive.Sql;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * One value of the key and its rows.
 *
 * @param values each column's value as Hive casts it to a string
 * @param placeholder whether a column is NULL or one of the usual stand-ins for "unknown"
 */
public record KeyCount(
    List<@Nullable String> values, long rows, double share, boolean placeholder) {
  private static final List<String> STAND_INS =
      List.of(
          "",
          "0",
          "-1",
          "-9",
          "-99",
          "-999",
          "-9999",
          "0.0",
          "-1.0",
          "null",
          "\\n",
          "none",
          "n/a",
          "unknown",
          "-",
          "1970-01-01",
          "1900-01-01",
          "9999-12-31");
  private static final int LONGEST_LABEL = 40;

  /** SQL that tells whether a column's value, cast to a string, is a placeholder. */
  static String placeholderSql(String text) {
    return "(%s IS NULL OR lower(trim(%s)) IN (%s))"
        .formatted(text, text, STAND_INS.stream().map(Sql::string).collect(joining(", ")));
  }

  /** Strings are quoted, so that NULL, 'NULL' and '' can be told apart. */
  String label() {
    String label = values.stream().map(KeyCount::label).collect(joining(", "));
    return values.size() > 1 ? "(" + label + ")" : label;
  }

  private static String label(@Nullable String value) {
    if (value == null) {
      return "NULL";
    }
    String shown = StringUtils.abbreviate(value, LONGEST_LABEL);
    return value.matches("-?\\d+(\\.\\d+)?") ? shown : "'" + shown + "'";
  }

  /** SQL that is true for this key's rows and false, never NULL, for all others. */
  String condition(List<Column> key) {
    return IntStream.range(0, key.size())
        .mapToObj(i -> equality(key.get(i), values.get(i)))
        .collect(joining(" AND "));
  }

  private static String equality(Column column, @Nullable String value) {
    String name = Sql.name(column.name());
    if (value == null) {
      return name + " IS NULL";
    }
    if (column.type().equals("string")) {
      return name + " <=> " + Sql.string(value);
    }
    boolean plainNumber = column.type().endsWith("int") && value.matches("-?\\d{1,18}");
    return name
        + " <=> "
        + (plainNumber ? value : "CAST(" + Sql.string(value) + " AS " + column.type() + ")");
  }
}
