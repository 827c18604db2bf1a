package io.unskew.cli.hive;

import io.unskew.cli.hive.HiveClient.Column;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;

/**
 * A table's declaration, as {@code DESCRIBE FORMATTED} gives it.
 *
 * @param details the labelled lines, such as {@code Num Buckets}
 * @param properties the table's and the storage's parameters
 */
public record TableInfo(
    TableName name,
    List<Column> columns,
    List<Column> partitionColumns,
    Map<String, String> details,
    Map<String, String> properties) {
  private static final Pattern ORDER = Pattern.compile("Order\\(col:(.*?), order:(\\d)\\)");

  public record SortColumn(String name, boolean ascending) {}

  private record Line(String first, String second, String third) {}

  public static TableInfo describe(HiveClient hive, TableName name) {
    TableInfo table =
        new TableInfo(name, new ArrayList<>(), new ArrayList<>(), new HashMap<>(), new TreeMap<>());
    String section = "";
    for (Line line :
        hive.query(
            "DESCRIBE FORMATTED " + name.sql(),
            row -> new Line(cell(row, 1), cell(row, 2), cell(row, 3)))) {
      if (line.first.startsWith("# ")) {
        section = line.first.equals("# col_name") ? section : line.first;
      } else {
        table.add(section, line);
      }
    }
    return table;
  }

  private void add(String section, Line line) {
    if (line.first.isEmpty()) {
      properties.put(line.second, line.third);
    } else if (section.isEmpty()) {
      columns.add(new Column(line.first, line.second));
    } else if (section.equals("# Partition Information")) {
      partitionColumns.add(new Column(line.first, line.second));
    } else {
      details.putIfAbsent(StringUtils.removeEnd(line.first, ":"), line.second);
    }
  }

  private static String cell(ResultSet row, int column) throws SQLException {
    return StringUtils.trimToEmpty(row.getString(column));
  }

  /** Its columns in the order of {@code SELECT *}. */
  public List<Column> allColumns() {
    return Stream.concat(columns.stream(), partitionColumns.stream()).toList();
  }

  public Optional<Column> column(String wanted) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(wanted)).findFirst();
  }

  /** False for a view, and for a table that a storage handler keeps. */
  public boolean isStoredByHive() {
    return !detail("Table Type").equals("VIRTUAL_VIEW")
        && !properties.containsKey("storage_handler");
  }

  public boolean isExternal() {
    return detail("Table Type").equals("EXTERNAL_TABLE");
  }

  public String inputFormat() {
    return detail("InputFormat");
  }

  /** Empty unless the table is bucketed. */
  public List<String> bucketColumns() {
    String list = StringUtils.strip(detail("Bucket Columns"), "[]");
    return list.isEmpty() ? List.of() : List.of(list.toLowerCase(Locale.ROOT).split(", "));
  }

  public int bucketCount() {
    return Integer.parseInt(details.getOrDefault("Num Buckets", "-1"));
  }

  /** A table from before Hive 3 has no such property, and uses version 1. */
  public int bucketingVersion() {
    return "2".equals(properties.get("bucketing_version")) ? 2 : 1;
  }

  public List<SortColumn> sortColumns() {
    return ORDER
        .matcher(detail("Sort Columns"))
        .results()
        .map(
            order ->
                new SortColumn(order.group(1).toLowerCase(Locale.ROOT), order.group(2).equals("1")))
        .toList();
  }

  private String detail(String label) {
    return details.getOrDefault(label, "");
  }
}
