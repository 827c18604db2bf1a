package io.unskew.evidence;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;

import io.unskew.evidence.Relation.Origin;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.metadata.Table;

/**
 * What the names of a statement's subqueries, views, CTEs and lateral views stand for. They are
 * read from its text, since Hive's optimizer leaves none of them in the plan.
 */
final class Aliases {
  private static final String SET_OPERATION = "(UNION|INTERSECT|EXCEPT)(ALL|DISTINCT)";
  private static final String TYPE =
      "(TINY|SMALL|BIG)?INT|FLOAT|DOUBLE|DECIMAL|STRING|(VAR)?CHAR|BOOLEAN|DATE|TIMESTAMP|BINARY";

  private final HiveConf conf;
  private final List<Table> unexpandedViews = new ArrayList<>();
  private final Map<String, List<Relation>> byName = new HashMap<>();

  Aliases(String sql, Collection<ReadEntity> inputs, HiveConf conf) {
    this.conf = conf;
    for (ReadEntity input : inputs) {
      if (input.getTable() != null && input.getTable().isView()) {
        unexpandedViews.add(input.getTable());
      }
    }
    try {
      QuerySyntax.parse(sql, conf).ifPresent(statement -> visit(statement, emptyMap()));
    } catch (IndexOutOfBoundsException unknownShape) {
      // Hints on tables still work, and one that then fits no join is reported.
      byName.clear();
    }
  }

  /** All that a name may mean. The first is a table of that name or alias, if there is one. */
  List<Relation> meaningsOf(String name) {
    List<Relation> meanings = new ArrayList<>();
    meanings.add(Relation.ofTable(name, name));
    meanings.addAll(byName.getOrDefault(name.toLowerCase(Locale.ROOT), emptyList()));
    return meanings;
  }

  private Relation define(String name, Relation relation) {
    byName.computeIfAbsent(name, unused -> new ArrayList<>()).add(relation);
    return relation;
  }

  /** Finds the queries anywhere below a node. */
  private void visit(QuerySyntax node, Map<String, Relation> ctes) {
    if (node.is("QUERY")) {
      query(node, ctes);
    } else {
      node.children().forEach(child -> visit(child, ctes));
    }
  }

  private Relation query(QuerySyntax query, Map<String, Relation> outerCtes) {
    if (query.is(SET_OPERATION)) {
      Relation union = query(query.child(0), outerCtes);
      union.unite(query(query.child(1), outerCtes));
      return union;
    }
    Map<String, Relation> ctes = new HashMap<>(outerCtes);
    for (QuerySyntax with : query.children("CTE")) {
      with.children().forEach(cte -> ctes.put(cte.child(1).name(), subquery(cte, ctes)));
    }
    Map<String, Relation> sources = new LinkedHashMap<>();
    query.children("FROM").forEach(from -> addSources(from, ctes, sources));
    Relation result = new Relation();
    sources.values().forEach(result::addTablesOf);
    for (QuerySyntax body : query.children("INSERT")) {
      visit(body, ctes);
      if (!body.children("SELECTDI|.*GROUPBY|GROUPING_SETS").isEmpty()) {
        result.markGrouped();
      }
      for (QuerySyntax select : body.children("SELECT(DI)?")) {
        select.children("SELEXPR").forEach(item -> addItem(item, sources, result));
      }
    }
    return result;
  }

  private Relation subquery(QuerySyntax subquery, Map<String, Relation> ctes) {
    Relation relation = query(subquery.child(0), ctes);
    subquery.children("TABCOLNAME").forEach(list -> relation.rename(list.names(0)));
    return define(subquery.child(1).name(), relation);
  }

  private void addSources(
      QuerySyntax node, Map<String, Relation> ctes, Map<String, Relation> sources) {
    if (node.is("TABREF")) {
      addTable(node, ctes, sources);
    } else if (node.is("SUBQUERY")) {
      sources.put(node.child(1).name(), subquery(node, ctes));
    } else if (node.is("LATERAL_VIEW.*")) {
      addSources(node.child(1), ctes, sources);
      QuerySyntax call = node.child(0).child(0);
      Relation view = new Relation();
      sources.values().forEach(view::addTablesOf);
      addItem(call, sources, view);
      for (QuerySyntax alias : call.children("TABALIAS")) {
        sources.put(alias.child(0).name(), define(alias.child(0).name(), view));
      }
    } else {
      node.children().forEach(child -> addSources(child, ctes, sources));
    }
  }

  private void addTable(
      QuerySyntax reference, Map<String, Relation> ctes, Map<String, Relation> sources) {
    List<String> path = reference.child(0).names(0);
    String name = path.get(Math.min(1, path.size() - 1));
    String alias = reference.names(1).stream().findFirst().orElse(name);
    Relation cte = path.size() == 1 ? ctes.get(name) : null;
    Optional<Relation> derived = cte == null ? view(path, name) : Optional.of(cte);
    if (derived.isPresent()) {
      define(alias, derived.get());
    }
    if (cte != null) {
      // Hive may have materialized it as a table of its name.
      define(alias, Relation.ofTable(name, alias));
    }
    sources.put(alias, derived.orElse(Relation.ofTable(name, alias)));
  }

  private Optional<Relation> view(List<String> path, String name) {
    for (Table view : new ArrayList<>(unexpandedViews)) {
      if (view.getTableName().equalsIgnoreCase(name)
          && (path.size() == 1 || view.getDbName().equalsIgnoreCase(path.get(0)))) {
        // Out of the list meanwhile, so that no view is ever expanded within itself.
        unexpandedViews.remove(view);
        Optional<Relation> relation =
            QuerySyntax.parse(view.getViewExpandedText(), conf)
                .map(text -> define(name, query(text, emptyMap())));
        unexpandedViews.add(view);
        return relation;
      }
    }
    return Optional.empty();
  }

  private static void addItem(QuerySyntax item, Map<String, Relation> sources, Relation result) {
    QuerySyntax value = item.child(0);
    if (value.is("ALLCOLREF|SETCOLREF")) {
      sources.forEach(
          (alias, source) -> {
            if (value.children().stream().allMatch(table -> table.names(0).contains(alias))) {
              result.addColumnsOf(source);
            }
          });
      return;
    }
    List<String> names = new ArrayList<>(item.names(1));
    value.children("ALIASLIST").forEach(list -> names.addAll(list.names(0)));
    for (QuerySyntax list : value.children("TABCOLLIST")) {
      list.children().forEach(column -> names.add(column.child(0).name()));
    }
    if (names.isEmpty()) {
      List<String> parts = value.names(0);
      names.add(value.is("TABLE_OR_COL") || isDot(value) ? parts.get(parts.size() - 1) : "");
    }
    Origin origin = originOf(value, sources);
    names.forEach(name -> result.addColumn(name, origin));
  }

  private static boolean isDot(QuerySyntax value) {
    return value.name().equals(".");
  }

  private static Origin originOf(QuerySyntax value, Map<String, Relation> sources) {
    if (value.is("TABLE_OR_COL")) {
      return sources.values().stream()
          .map(source -> source.column(value.child(0).name()))
          .filter(Optional::isPresent)
          .map(Optional::get)
          .reduce(Origin::plus)
          .orElse(Origin.COMPUTED);
    }
    if (isDot(value) && value.child(0).is("TABLE_OR_COL")) {
      Relation source = sources.get(value.child(0).child(0).name());
      if (source != null) {
        return source.column(value.child(1).name()).orElse(Origin.COMPUTED);
      }
    }
    // A cast keeps a value's text, and Hive drops one that changes nothing.
    if (value.is("FUNCTION") && value.child(0).is(TYPE)) {
      return originOf(value.child(1), sources);
    }
    return value.children().stream()
        .map(argument -> originOf(argument, sources))
        .reduce(Origin.COMPUTED, Origin::plus);
  }
}
