package io.unskew.evidence;

import static java.util.Collections.emptySet;
import static java.util.Collections.singleton;

import io.unskew.plan.Lineage;
import io.unskew.plan.Scan;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** A table, view or subquery as the statement's text has it: which tables its columns come from. */
final class Relation {
  /** What a column is made from. A name that may belong to several tables is given to each. */
  static final class Origin {
    static final Origin COMPUTED = new Origin(emptySet(), true);

    /** Each as {@code table.column}. */
    private final Set<String> columns;

    final boolean isComputed;

    private Origin(Set<String> columns, boolean isComputed) {
      this.columns = columns;
      this.isComputed = isComputed;
    }

    Origin plus(Origin other) {
      Set<String> both = new HashSet<>(columns);
      both.addAll(other.columns);
      return new Origin(both, isComputed || other.isComputed);
    }

    boolean includes(Lineage.Column column) {
      String ending = "." + column.name.toLowerCase(Locale.ROOT);
      return columns.stream()
          .anyMatch(
              each ->
                  each.endsWith(ending)
                      && column.scan.isCalled(each.substring(0, each.length() - ending.length())));
    }
  }

  private final List<String> names = new ArrayList<>();
  private final List<Origin> origins = new ArrayList<>();

  /** The tables behind a {@code *}, which are taken to have any column that is asked for. */
  private final Set<String> starred = new HashSet<>();

  private final Set<String> tables = new HashSet<>();
  private final Set<String> tableAliases = new HashSet<>();
  private boolean grouped;

  static Relation ofTable(String name, String alias) {
    Relation table = new Relation();
    table.starred.add(name.toLowerCase(Locale.ROOT));
    table.tables.add(name);
    table.tableAliases.add(alias);
    return table;
  }

  Optional<Origin> column(String name) {
    String wanted = name.toLowerCase(Locale.ROOT);
    List<Origin> found = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      if (names.get(i).equals(wanted)) {
        found.add(origins.get(i));
      }
    }
    if (found.isEmpty()) {
      starred.forEach(table -> found.add(new Origin(singleton(table + "." + wanted), false)));
    }
    return found.stream().reduce(Origin::plus);
  }

  boolean reads(Scan scan) {
    return tables.stream().anyMatch(scan::isCalled);
  }

  boolean readsByAlias(Scan scan) {
    return tableAliases.stream().anyMatch(scan::isCalled);
  }

  /** Whether rows are grouped anywhere in it. */
  boolean isGrouped() {
    return grouped;
  }

  void markGrouped() {
    grouped = true;
  }

  void addColumn(String name, Origin origin) {
    names.add(name);
    origins.add(origin);
  }

  void addColumnsOf(Relation other) {
    names.addAll(other.names);
    origins.addAll(other.origins);
    starred.addAll(other.starred);
  }

  void addTablesOf(Relation other) {
    tables.addAll(other.tables);
    tableAliases.addAll(other.tableAliases);
    grouped |= other.grouped;
  }

  /** A union's columns have the first member's names, and are matched by position. */
  void unite(Relation other) {
    boolean byPosition = starred.isEmpty() && other.starred.isEmpty();
    for (int i = 0; i < origins.size(); i++) {
      Optional<Origin> twin =
          byPosition && i < other.origins.size()
              ? Optional.of(other.origins.get(i))
              : other.column(names.get(i));
      origins.set(i, twin.map(origins.get(i)::plus).orElse(origins.get(i)));
    }
    starred.addAll(other.starred);
    addTablesOf(other);
  }

  void rename(List<String> newNames) {
    for (int i = 0; starred.isEmpty() && i < Math.min(names.size(), newNames.size()); i++) {
      names.set(i, newNames.get(i));
    }
  }
}
