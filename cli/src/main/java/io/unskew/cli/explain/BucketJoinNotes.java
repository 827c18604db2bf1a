package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableInfo.SortColumn;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Says what keeps a shuffle join of bucketed tables from using their buckets. */
record BucketJoinNotes(Catalog catalog) {
  private static final String EXTERNAL_GUARD = "hive.disable.unsafe.external.table.operations";

  List<String> of(PlanJoin join) {
    List<String> notes = new ArrayList<>();
    List<TableInfo> onKey = new ArrayList<>();
    for (PlanJoin.Input input : join.inputs()) {
      Optional<TableInfo> bucketed =
          catalog.table(input.table()).filter(table -> !table.bucketColumns().isEmpty());
      if (bucketed.isPresent() && bucketed.get().bucketColumns().equals(input.keys())) {
        onKey.add(bucketed.get());
      } else {
        bucketed.flatMap(table -> hiddenKey(table, input.keys())).ifPresent(notes::add);
      }
    }
    if (onKey.size() > 1) {
      notes.addAll(mismatches(onKey));
    }
    if (onKey.stream().anyMatch(TableInfo::isExternal) && catalog.isSet(EXTERNAL_GUARD, true)) {
      notes.add(
          "Hive does not trust the buckets of an external table for a join while "
              + EXTERNAL_GUARD
              + " is true.");
    }
    return notes;
  }

  /** The join uses every bucket column, but not as the table has them. */
  private static Optional<String> hiddenKey(TableInfo table, List<String> keys) {
    List<String> columns = table.bucketColumns();
    if (!columns.stream()
        .allMatch(column -> keys.stream().anyMatch(key -> KeyExpression.mentions(key, column)))) {
      return Optional.empty();
    }
    String cause =
        keys.stream()
            .filter(
                key ->
                    !columns.contains(key)
                        && columns.stream().anyMatch(column -> KeyExpression.mentions(key, column)))
            .findFirst()
            .map(KeyExpression::blame)
            .orElse(
                "the join's keys are "
                    + String.join(", ", keys)
                    + ", and must be just those columns, in their order");
    return Optional.of(
        "No bucket join on %s, which is bucketed by %s: %s."
            .formatted(table.name(), String.join(", ", columns), cause));
  }

  private static List<String> mismatches(List<TableInfo> tables) {
    List<String> notes = new ArrayList<>();
    int most = tables.stream().mapToInt(TableInfo::bucketCount).max().orElseThrow();
    if (tables.stream().anyMatch(table -> most % table.bucketCount() != 0)) {
      notes.add(
          "The bucket counts do not match (%s): buckets pair up only if one count is a multiple of the other."
              .formatted(each(tables, TableInfo::bucketCount)));
    }
    if (differ(tables, TableInfo::bucketingVersion)) {
      notes.add(
          "No sort-merge bucket join: the tables differ in bucketing_version (%s)."
              .formatted(each(tables, TableInfo::bucketingVersion)));
    }
    boolean sortedByKey =
        tables.stream()
            .allMatch(
                table ->
                    table.sortColumns().stream()
                        .map(SortColumn::name)
                        .toList()
                        .equals(table.bucketColumns()));
    if (!sortedByKey
        || differ(
            tables, table -> table.sortColumns().stream().map(SortColumn::ascending).toList())) {
      notes.add(
          "No sort-merge bucket join: each table must be SORTED BY the join key, in the same direction (%s)."
              .formatted(each(tables, BucketJoinNotes::order)));
    }
    return notes;
  }

  private static String order(TableInfo table) {
    return table.sortColumns().isEmpty()
        ? "no sort order"
        : table.sortColumns().stream()
            .map(sort -> sort.name() + (sort.ascending() ? " ASC" : " DESC"))
            .collect(joining(", "));
  }

  private static boolean differ(List<TableInfo> tables, Function<TableInfo, Object> property) {
    return tables.stream().map(property).distinct().count() > 1;
  }

  private static String each(List<TableInfo> tables, Function<TableInfo, Object> property) {
    return tables.stream()
        .map(table -> table.name() + " has " + property.apply(table))
        .distinct()
        .collect(joining("; "));
  }
}
