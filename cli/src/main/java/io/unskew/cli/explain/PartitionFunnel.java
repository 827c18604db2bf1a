package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * Dynamic partitions: where rows are shuffled by their partition, one reducer writes all of one.
 */
record PartitionFunnel(QueryBlock block, Catalog catalog, Plan plan) {
  private static final int FILES_PER_PARTITION = 16;
  private static final String THRESHOLD = "hive.optimize.sort.dynamic.partition.threshold";

  /** A column of the SELECT: how it is computed, and what DISTRIBUTE BY must call it. */
  private record Output(String expression, Optional<String> name) {
    String reference() {
      return name.map(Sql::name).orElse(expression);
    }
  }

  Optional<Funnel> find() {
    return block
        .clause(HiveParser.TOK_DESTINATION, HiveParser.TOK_INSERT_INTO)
        .flatMap(destination -> destination.child(HiveParser.TOK_TAB))
        .flatMap(
            target ->
                catalog
                    .table(target.at(0))
                    .filter(table -> table.bucketColumns().isEmpty())
                    .flatMap(table -> find(table, target)));
  }

  private Optional<Funnel> find(TableInfo table, Syntax target) {
    Set<String> fixed =
        target
            .descendants()
            .filter(node -> node.is(HiveParser.TOK_PARTVAL) && node.children().size() > 1)
            .map(value -> value.at(0).identifier())
            .collect(toSet());
    List<String> dynamic =
        table.partitionColumns().stream()
            .map(HiveClient.Column::name)
            .filter(name -> !fixed.contains(name))
            .toList();
    Optional<Syntax> distribute = block.clause(HiveParser.TOK_DISTRIBUTEBY);
    boolean byHive =
        plan.operators()
            .anyMatch(operator -> operator.text("Dp Sort State").equals("PARTITION_SORTED"));
    List<Output> outputs = outputs();
    boolean known = outputs.size() == table.columns().size() + dynamic.size() && target.isWritten();
    List<Output> keys = known ? outputs.subList(table.columns().size(), outputs.size()) : List.of();
    if (dynamic.isEmpty()
        || !(byHive || distribute.filter(clause -> isOnly(clause, keys)).isPresent())) {
      return Optional.empty();
    }
    return Optional.of(
        new Funnel(
            Hotspot.Kind.DYNAMIC_PARTITION,
            "The dynamic partition " + String.join(", ", dynamic) + " of " + table.name(),
            block,
            keys.stream().map(Output::expression).toList(),
            known && !block.isGrouped(),
            "Turn off Hive's shuffle by partition, and DISTRIBUTE BY the partition and a hash of other columns, never rand(). Each partition then has up to "
                + FILES_PER_PARTITION
                + " files.",
            List.of(
                Funnel.KEEP_THE_SHUFFLE,
                catalog.has(THRESHOLD)
                    ? "SET " + THRESHOLD + "=-1"
                    : "SET hive.optimize.sort.dynamic.partition=false"),
            known
                ? distribute(keys, outputs.subList(0, table.columns().size()))
                : Optional.empty()));
  }

  private static boolean isOnly(Syntax distribute, List<Output> keys) {
    return distribute.children().stream()
        .allMatch(
            by ->
                keys.stream()
                    .anyMatch(
                        key ->
                            key.expression.equals(by.text())
                                || (key.name.isPresent() && key.name.equals(by.columnName()))));
  }

  private Optional<String> distribute(List<Output> keys, List<Output> others) {
    List<String> hashed = others.stream().flatMap(output -> output.name.stream()).toList();
    if (hashed.isEmpty()) {
      return Optional.empty();
    }
    String clause =
        "DISTRIBUTE BY %s, pmod(hash(%s), %d)"
            .formatted(
                keys.stream().map(Output::reference).collect(joining(", ")),
                Sql.names(hashed),
                FILES_PER_PARTITION);
    Syntax last = block.lastClause();
    Map<Syntax, String> edit =
        block
            .clause(HiveParser.TOK_DISTRIBUTEBY)
            .map(present -> Map.of(present, clause))
            .orElseGet(() -> Map.of(last, last.text() + "\n" + clause));
    return Optional.of(block.statement().textWith(edit));
  }

  /** Too few if a * stands for the columns of a join or a subquery. */
  private List<Output> outputs() {
    List<Output> outputs = new ArrayList<>();
    for (Syntax item : block.items()) {
      if (item.at(0).is(HiveParser.TOK_ALLCOLREF, HiveParser.TOK_SETCOLREF)) {
        Optional<TableInfo> source = block.soleTable(catalog);
        if (source.isEmpty()) {
          return List.of();
        }
        source
            .get()
            .allColumns()
            .forEach(
                column ->
                    outputs.add(new Output(Sql.name(column.name()), Optional.of(column.name()))));
      } else {
        outputs.add(
            new Output(item.at(0).text(), QueryBlock.alias(item).or(item.at(0)::columnName)));
      }
    }
    return outputs;
  }
}
