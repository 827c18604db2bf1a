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

  /** Those that write one of its buckets, of one partition, to a temporary table. */
  List<String> ofOneBucket(TableName trial, int bucket) {
    return List.of(
        "SET hive.optimize.bucketingsorting=false",
        "CREATE TEMPORARY " + declaration(trial, bucketedColumns(), clustering(1)),
        "INSERT INTO %s SELECT * FROM (SELECT %s FROM %s WHERE %s) scanned WHERE %s = %d"
            .formatted(
                trial.sql(),
                values(List.of()),
                table.name().sql(),
                partition.condition(),
                layout.bucketSql(),
                bucket));
  }

  private String createBucketed(TableName name) {
    return create(name, bucketedColumns(), clustering(layout.bucketing().count()));
  }

  private List<Column> bucketedColumns() {
    List<Column> columns = new ArrayList<>(table.columns());
    if (layout.salt() != null) {
      columns.add(new Column(layout.saltColumn(), "int"));
    }
    return columns;
  }

  private String clustering(int buckets) {
    String order =
        table.sortColumns().stream()
            .map(sort -> Sql.name(sort.name()) + (sort.ascending() ? "" : " DESC"))
            .collect(joining(", "));
    return "CLUSTERED BY (%s)%s INTO %d BUCKETS\n"
        .formatted(
            Sql.names(layout.bucketing().columns()),
            order.isEmpty() ? "" : " SORTED BY (" + order + ")",
            buckets);
  }

  private String create(TableName name, List<Column> columns, String clustering) {
    String partitioning =
        table.partitionColumns().isEmpty()
            ? ""
            : "PARTITIONED BY (" + declare(table.partitionColumns(), ", ") + ")\n";
    return (table.isExternal() ? "CREATE EXTERNAL " : "CREATE ")
        + declaration(name, columns, partitioning + clustering);
  }

  private String declaration(TableName name, List<Column> columns, String clauses) {
    Map<String, String> properties = new TreeMap<>(table.properties());
    properties.keySet().removeIf(KEPT_PROPERTY.asMatchPredicate().negate());
    properties.put("bucketing_version", String.valueOf(layout.bucketing().version()));
    return "TABLE %s (\n  %s)\n%sSTORED AS %s TBLPROPERTIES (%s)"
        .formatted(
            name.sql(),
            declare(columns, ",\n  "),
            clauses,
            keptFormat(table).orElse("ORC"),
            properties.entrySet().stream()
                .map(
                    property ->
                        Sql.string(property.getKey()) + " = " + Sql.string(property.getValue()))
                .collect(joining(", ")));
  }

  private String values(List<String> partitions) {
    List<String> values = new ArrayList<>();
    table.columns().forEach(column -> values.add(Sql.name(column.name())));
    if (layout.salt() != null) {
      values.add(layout.salt() + " AS " + Sql.name(layout.saltColumn()));
    }
    partitions.forEach(name -> values.add(Sql.name(name)));
    return String.join(", ", values);
  }

  private String fill(TableName target, @Nullable String condition) {
    List<String> partitions = table.partitionColumns().stream().map(Column::name).toList();
    String where =
        Stream.of(partition.isEmpty() ? null : partition.condition(), condition)
            .filter(Objects::nonNull)
            .collect(joining(" AND "));
    return "INSERT INTO %s%s\nSELECT %s FROM %s%s"
        .formatted(
            target.sql(),
            partitions.isEmpty() ? "" : " PARTITION (" + Sql.names(partitions) + ")",
            values(partitions),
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
