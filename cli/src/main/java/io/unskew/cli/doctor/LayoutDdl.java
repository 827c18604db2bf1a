package io.unskew.cli.doctor;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.HiveClient.Column;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements that build a layout beside the present table, which they only read. */
record LayoutDdl(TableInfo table, Layout layout, PartitionSpec partition) {
  private static final Pattern KEPT_PROPERTY =
      Pattern.compile("(orc|parquet)\\..*|transactional(_properties)?|external\\.table\\.purge");

  static Optional<String> keptFormat(TableInfo table) {
    String format = table.inputFormat().toUpperCase(Locale.ROOT);
    return Stream.of("ORC", "PARQUET", "AVRO")
        .filter(name -> format.contains("." + name + "."))
        .findFirst();
  }

  List<String> statements() {
    List<String> statements = new ArrayList<>();
    if (!table.bucketColumns().isEmpty()) {
      // Or Hive copies bucket to bucket when key and count agree, even if the hashes do not.
      statements.add("SET hive.optimize.bucketingsorting=false");
    }
    if (!table.partitionColumns().isEmpty()) {
      statements.add("SET hive.exec.dynamic.partition.mode=nonstrict");
    }
    TableName even = table.name().withSuffix("_even");
    if (layout.apart() == null) {
      statements.addAll(List.of(createBucketed(even), fill(even, null)));
    } else {
      TableName special = table.name().withSuffix("_special");
      statements.addAll(
          List.of(
              createBucketed(even),
              fill(even, "NOT (" + layout.apart() + ")"),
              create(special, table.columns(), ""),
              fill(special, "(" + layout.apart() + ")"),
              "CREATE VIEW %s AS\nSELECT * FROM %s UNION ALL SELECT * FROM %s"
                  .formatted(table.name().withSuffix("_all").sql(), even.sql(), special.sql())));
    }
    if (layout.bucketing().columns().size() == 1) {
      statements.add("SET hive.tez.bucket.pruning=true");
    }
    return statements;
  }

  private String createBucketed(TableName name) {
    List<Column> columns = new ArrayList<>(table.columns());
    if (layout.salt() != null) {
      columns.add(new Column(layout.saltColumn(), "int"));
    }
    String order =
        table.sortColumns().stream()
            .map(sort -> Sql.name(sort.name()) + (sort.ascending() ? "" : " DESC"))
            .collect(joining(", "));
    return create(
        name,
        columns,
        "CLUSTERED BY (%s)%s INTO %d BUCKETS\n"
            .formatted(
                Sql.names(layout.bucketing().columns()),
                order.isEmpty() ? "" : " SORTED BY (" + order + ")",
                layout.bucketing().count()));
  }

  private String create(TableName name, List<Column> columns, String clustering) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    properties.keySet().removeIf(KEPT_PROPERTY.asMatchPredicate().negate());
    properties.put("bucketing_version", String.valueOf(layout.bucketing().version()));
    return "CREATE %sTABLE %s (\n  %s)\n%s%sSTORED AS %s TBLPROPERTIES (%s)"
        .formatted(
            table.isExternal() ? "EXTERNAL " : "",
            name.sql(),
            declare(columns, ",\n  "),
            table.partitionColumns().isEmpty()
                ? ""
                : "PARTITIONED BY (" + declare(table.partitionColumns(), ", ") + ")\n",
            clustering,
            keptFormat(table).orElse("ORC"),
            properties.entrySet().stream()
                .map(
                    property ->
                        Sql.string(property.getKey()) + " = " + Sql.string(property.getValue()))
                .collect(joining(", ")));
  }

  private String fill(TableName target, @Nullable String condition) {
    List<String> partitions = table.partitionColumns().stream().map(Column::name).toList();
    List<String> values = new ArrayList<>();
    table.columns().forEach(column -> values.add(Sql.name(column.name())));
    Stream.ofNullable(layout.salt()).forEach(values::add);
    partitions.forEach(name -> values.add(Sql.name(name)));
    String where =
        Stream.of(partition.isEmpty() ? null : partition.condition(), condition)
            .filter(Objects::nonNull)
            .collect(joining(" AND "));
    return "INSERT INTO %s%s\nSELECT %s FROM %s%s"
        .formatted(
            target.sql(),
            partitions.isEmpty() ? "" : " PARTITION (" + Sql.names(partitions) + ")",
            String.join(", ", values),
            table.name().sql(),
            where.isEmpty() ? "" : "\nWHERE " + where);
  }

  private static String declare(List<Column> columns, String separator) {
    // DESCRIBE leaves the names of a struct's fields unquoted, and they may be keywords.
    return columns.stream()
        .map(column -> Sql.name(column.name()) + " " + column.type().replaceAll("(\\w+):", "`$1`:"))
        .collect(joining(separator));
  }
}
