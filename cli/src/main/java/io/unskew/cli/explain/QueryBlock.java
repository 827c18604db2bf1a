package io.unskew.cli.explain;

import io.unskew.cli.hive.TableInfo;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * One SELECT of a statement, with its clauses.
 *
 * @param query its TOK_QUERY node, which holds the FROM clause
 * @param body its TOK_INSERT node, which holds the others
 */
record QueryBlock(Syntax statement, Syntax query, Syntax body) {
  static List<QueryBlock> allIn(Syntax statement) {
    return statement
        .descendants()
        .filter(
            node -> node.is(HiveParser.TOK_QUERY) && node.child(HiveParser.TOK_FROM).isPresent())
        .flatMap(
            query ->
                query.children().stream()
                    .filter(child -> child.is(HiveParser.TOK_INSERT))
                    .map(body -> new QueryBlock(statement, query, body)))
        .toList();
  }

  Syntax from() {
    return query.child(HiveParser.TOK_FROM).orElseThrow();
  }

  /** The SELECT list's TOK_SELEXPR nodes: an expression, and perhaps its alias. */
  List<Syntax> items() {
    return clause(HiveParser.TOK_SELECT, HiveParser.TOK_SELECTDI).stream()
        .flatMap(select -> select.children().stream())
        .filter(item -> item.is(HiveParser.TOK_SELEXPR))
        .toList();
  }

  static Optional<String> alias(Syntax item) {
    return item.children().stream().skip(1).findFirst().map(Syntax::identifier);
  }

  Optional<Syntax> clause(int... types) {
    return body.child(types);
  }

  Syntax lastClause() {
    return Stream.concat(Stream.of(from()), body.children().stream())
        .max(Comparator.comparingInt(clause -> clause.node().getTokenStopIndex()))
        .orElseThrow();
  }

  /** The nodes of its own clauses, not those of its subqueries. */
  Stream<Syntax> nodes() {
    return body.descendantsUntil(node -> node.is(HiveParser.TOK_QUERY));
  }

  List<Syntax> groupKeys() {
    return clause(HiveParser.TOK_GROUPBY).map(Syntax::children).orElse(List.of());
  }

  boolean hasGroupingSets() {
    return clause(
            HiveParser.TOK_ROLLUP_GROUPBY,
            HiveParser.TOK_CUBE_GROUPBY,
            HiveParser.TOK_GROUPING_SETS)
        .isPresent();
  }

  boolean isGrouped() {
    return hasGroupingSets() || clause(HiveParser.TOK_GROUPBY, HiveParser.TOK_SELECTDI).isPresent();
  }

  /** Whether its FROM clause can be changed without changing another SELECT. */
  boolean ownsItsFrom() {
    return from().isWritten()
        && query.children().stream().filter(child -> child.is(HiveParser.TOK_INSERT)).count() == 1;
  }

  /** Its FROM and WHERE clauses. */
  String rows() {
    return from().text() + clause(HiveParser.TOK_WHERE).map(where -> " " + where.text()).orElse("");
  }

  /** The statement's WITH clause, which {@link #rows} may need. */
  String with() {
    return ctes().map(Syntax::text).findFirst().orElse("");
  }

  /** The name by which its expressions know what it reads, unless that is a join. */
  Optional<String> sourceAlias() {
    Syntax source = from().at(0);
    if (!source.is(HiveParser.TOK_TABREF, HiveParser.TOK_SUBQUERY)) {
      return Optional.empty();
    }
    return source
        .child(HiveParser.Identifier)
        .or(() -> source.at(0).children().stream().reduce((database, table) -> table))
        .map(Syntax::identifier);
  }

  /** The table or view that it reads, if it reads nothing else. */
  Optional<TableInfo> soleTable(Catalog catalog) {
    return from()
        .child(HiveParser.TOK_TABREF)
        .map(reference -> reference.at(0))
        .filter(
            name ->
                ctes()
                    .flatMap(with -> with.children().stream())
                    .noneMatch(cte -> cte.at(1).identifier().equals(name.at(0).identifier())))
        .flatMap(catalog::table);
  }

  private Stream<Syntax> ctes() {
    return statement.descendants().filter(node -> node.is(HiveParser.TOK_CTE));
  }
}
