package io.unskew.cli.explain;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableInfo;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** Windows: one reducer gets all the rows of a PARTITION BY value. */
record WindowFunnels(QueryBlock block, Catalog catalog, Plan plan) {
  private static final Set<String> TOTALS = Set.of("count", "sum", "min", "max", "avg");
  private static final int SLICES = 64;

  /** A call with an OVER clause. */
  private record Window(Syntax call, Syntax over) {
    Optional<Syntax> part(int... types) {
      return over.child(HiveParser.TOK_PARTITIONINGSPEC).flatMap(spec -> spec.child(types));
    }

    List<String> keys() {
      return Funnel.texts(
          part(HiveParser.TOK_DISTRIBUTEBY, HiveParser.TOK_CLUSTERBY)
              .map(Syntax::children)
              .orElse(List.of()));
    }

    Optional<Syntax> order() {
      return part(HiveParser.TOK_ORDERBY, HiveParser.TOK_SORTBY);
    }

    boolean isTotal() {
      return TOTALS.contains(call.functionName())
          && part(HiveParser.TOK_ORDERBY, HiveParser.TOK_SORTBY, HiveParser.TOK_CLUSTERBY).isEmpty()
          && over.children().stream().allMatch(child -> child.is(HiveParser.TOK_PARTITIONINGSPEC));
    }
  }

  List<Funnel> all() {
    List<Window> windows =
        block
            .nodes()
            .filter(node -> !node.functionName().isEmpty())
            .flatMap(
                call ->
                    call
                        .child(HiveParser.TOK_WINDOWSPEC)
                        .map(over -> new Window(call, definition(over)))
                        .stream())
            .toList();
    return windows.stream()
        .collect(Collectors.groupingBy(Window::keys, LinkedHashMap::new, toList()))
        .values()
        .stream()
        .filter(sameKey -> windows.size() > 1 || !isTrimmedByHive(sameKey.get(0)))
        .map(sameKey -> funnel(sameKey, windows.size()))
        .toList();
  }

  /**
   * Under a filter on rank() or dense_rank(), but not row_number(), the mappers drop the losers.
   */
  private boolean isTrimmedByHive(Window window) {
    return window.call.functionName().endsWith("rank")
        && ranksKept(window).isPresent()
        && plan.operators()
            .anyMatch(
                step ->
                    step.is("Top N Key Operator") || step.json().has("TopN Hash Memory Usage:"));
  }

  /** For {@code OVER w}, what the WINDOW clause says of w. */
  private Syntax definition(Syntax over) {
    return over.child(HiveParser.Identifier)
        .filter(name -> over.children().size() == 1)
        .flatMap(
            name ->
                block
                    .nodes()
                    .filter(
                        node ->
                            node.is(HiveParser.TOK_WINDOWDEF)
                                && node.at(0).identifier().equals(name.identifier()))
                    .findFirst())
        .map(named -> named.at(1))
        .orElse(over);
  }

  private Funnel funnel(List<Window> windows, int windowsInBlock) {
    Window first = windows.get(0);
    boolean rewritable = block.ownsItsFrom() && !block.isGrouped();
    if (windows.stream().allMatch(Window::isTotal)) {
      return funnel(
          first,
          "Compute the totals with GROUP BY, which Hive starts in the mappers, and join them back: a map join if the keys are few, and otherwise a join that Unskew can even out.",
          List.of(),
          rewritable ? joinTotalsBack(windows, windowsInBlock) : Optional.empty());
    }
    if (windowsInBlock == 1 && first.call.functionName().equals("row_number")) {
      return funnel(
          first,
          "If only the first ranks are kept, rank in two steps: first within slices of each partition, then among the slices' winners.",
          List.of(Funnel.KEEP_THE_SHUFFLE),
          rewritable ? rankInTwoSteps(first) : Optional.empty());
    }
    return funnel(
        first,
        "An ordered window needs each partition whole, so no salt is correct. Filter out a placeholder key such as NULL first, or add a column to PARTITION BY if the meaning allows.",
        List.of(),
        Optional.empty());
  }

  private Funnel funnel(
      Window window, String remedy, List<String> settings, Optional<String> rewritten) {
    List<String> keys = window.keys();
    String description =
        keys.isEmpty()
            ? "A window without PARTITION BY"
            : "A window with PARTITION BY " + String.join(", ", keys);
    return new Funnel(
        Hotspot.Kind.WINDOW,
        description,
        block,
        keys,
        !block.isGrouped(),
        remedy,
        settings,
        rewritten);
  }

  /** {@code sum(x) OVER (PARTITION BY k)} becomes a column of a joined {@code GROUP BY k}. */
  private Optional<String> joinTotalsBack(List<Window> windows, int windowsInBlock) {
    Map<Syntax, String> edits = new HashMap<>();
    if (windows.size() == windowsInBlock) {
      block.clause(HiveParser.KW_WINDOW).ifPresent(unused -> edits.put(unused, ""));
    }
    for (Syntax item : block.items()) {
      // A bare * would take in the joined columns too.
      if (item.text().equals("*")) {
        if (block.sourceAlias().isEmpty()) {
          return Optional.empty();
        }
        edits.put(item, Sql.name(block.sourceAlias().get()) + ".*");
      }
    }
    List<String> keys = windows.get(0).keys();
    List<String> columns = new ArrayList<>(Funnel.aliased(keys));
    for (Window window : windows) {
      String name = "total_" + (columns.size() - keys.size());
      columns.add(withoutOver(window.call) + " AS " + name);
      edits.put(window.call, "totals." + name);
    }
    String totals = "(SELECT " + String.join(", ", columns) + " " + block.rows();
    String on =
        IntStream.range(0, keys.size())
            .mapToObj(i -> "(" + keys.get(i) + ") <=> totals." + Funnel.alias(i))
            .collect(joining(" AND "));
    edits.put(
        block.from(),
        block.from().text()
            + (keys.isEmpty()
                ? "\nCROSS JOIN " + totals + ") totals"
                : "\nJOIN "
                    + totals
                    + " GROUP BY "
                    + String.join(", ", keys)
                    + ") totals\n  ON "
                    + on));
    return Optional.of(block.statement().textWith(edits));
  }

  private static String withoutOver(Syntax call) {
    String arguments =
        call.is(HiveParser.TOK_FUNCTIONSTAR)
            ? "*"
            : String.join(", ", Funnel.texts(call.arguments()));
    return call.functionName()
        + "("
        + (call.is(HiveParser.TOK_FUNCTIONDI) ? "DISTINCT " : "")
        + arguments
        + ")";
  }

  /**
   * A row among the first N of its partition is among the first N of its slice, as are all before
   * it.
   */
  private Optional<String> rankInTwoSteps(Window window) {
    Optional<TableInfo> table = block.soleTable(catalog);
    Optional<String> kept = ranksKept(window);
    if (table.isEmpty() || kept.isEmpty() || window.order().isEmpty()) {
      return Optional.empty();
    }
    String columns =
        Sql.names(table.get().allColumns().stream().map(HiveClient.Column::name).toList());
    String slice = "pmod(hash(" + columns + "), " + SLICES + ")";
    String winners =
        """
        FROM (
          SELECT %s FROM (
            SELECT *, row_number() OVER (PARTITION BY %s %s) AS rank_in_slice
            %s) sliced
          WHERE rank_in_slice <= %s) %s"""
            .formatted(
                columns,
                Stream.concat(window.keys().stream(), Stream.of(slice)).collect(joining(", ")),
                window.order().get().text(),
                block.rows(),
                kept.get(),
                Sql.name(block.sourceAlias().orElseThrow()));
    Map<Syntax, String> edits = new HashMap<>(Map.of(block.from(), winners));
    block.clause(HiveParser.TOK_WHERE).ifPresent(where -> edits.put(where, ""));
    return Optional.of(block.statement().textWith(edits));
  }

  /** N, if the only reader of this block keeps the rows whose rank is {@code = N}, or below it. */
  private Optional<String> ranksKept(Window window) {
    Optional<String> rank =
        block.items().stream()
            .filter(item -> item.at(0).equals(window.call))
            .findFirst()
            .flatMap(QueryBlock::alias);
    if (rank.isEmpty() || block.clause(HiveParser.TOK_LIMIT).isPresent()) {
      return Optional.empty();
    }
    return QueryBlock.allIn(block.statement()).stream()
        .filter(
            outer ->
                outer.ownsItsFrom()
                    && outer
                        .from()
                        .child(HiveParser.TOK_SUBQUERY)
                        .filter(inner -> inner.at(0).equals(block.query()))
                        .isPresent())
        .flatMap(outer -> outer.clause(HiveParser.TOK_WHERE).stream())
        .flatMap(where -> where.at(0).descendantsUntil(node -> !node.is(HiveParser.KW_AND)))
        .filter(
            term -> term.is(HiveParser.EQUAL, HiveParser.LESSTHAN, HiveParser.LESSTHANOREQUALTO))
        .filter(term -> term.at(0).columnName().equals(rank) && term.at(1).is(HiveParser.Number))
        .map(term -> term.at(1).text())
        .findFirst();
  }
}
