package io.unskew.cli.explain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import io.unskew.cli.hive.Sql;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * COUNT DISTINCT: one reducer gets every distinct value of a group. The remedy groups twice.
 *
 * <pre>
 * SELECT g, count(DISTINCT u), sum(x)    SELECT key_0, count(counted), sum(part_0)
 * FROM t GROUP BY g                      FROM (SELECT g AS key_0, u AS counted, sum(x) AS part_0
 *                                              FROM t GROUP BY g, u) GROUP BY key_0
 * </pre>
 */
record DistinctFunnel(QueryBlock block) {
  /** The aggregates that can be finished from their parts, and how. */
  private static final Map<String, String> FINISH =
      Map.of("sum", "sum(%s)", "min", "min(%s)", "max", "max(%s)", "count", "coalesce(sum(%s), 0)");

  Optional<Funnel> find() {
    List<Syntax> distinct =
        block
            .nodes()
            .filter(node -> node.is(HiveParser.TOK_FUNCTIONDI) && !isWindow(node))
            .toList();
    if (distinct.isEmpty()) {
      return Optional.empty();
    }
    List<String> keys = Funnel.texts(block.groupKeys());
    Syntax first = distinct.get(0);
    boolean rewritable =
        block.ownsItsFrom()
            && !block.hasGroupingSets()
            && first.functionName().equals("count")
            && first.arguments().size() == 1
            && distinct.stream().allMatch(first::matches);
    return Optional.of(
        new Funnel(
            Hotspot.Kind.COUNT_DISTINCT,
            first.text() + (keys.isEmpty() ? "" : " with GROUP BY " + String.join(", ", keys)),
            block,
            keys,
            !block.hasGroupingSets(),
            "Group by the counted value too, which spreads the rows, and then count those groups. Count each distinct column in a query of its own.",
            List.of(Funnel.KEEP_THE_SHUFFLE),
            rewritable
                ? Optional.of(groupTwice(keys, first.arguments().get(0).text()))
                : Optional.empty()));
  }

  /**
   * Any other aggregate is left without its columns, so Hive rejects the result and it is not
   * shown.
   */
  private String groupTwice(List<String> keys, String counted) {
    List<String> inner = new ArrayList<>(Funnel.aliased(keys));
    inner.add(counted + " AS counted");
    Map<Syntax, String> edits = new HashMap<>();
    for (Syntax item : block.items()) {
      String keptName =
          QueryBlock.alias(item).isPresent()
              ? ""
              : item.at(0).columnName().map(name -> " AS " + Sql.name(name)).orElse("");
      edits.put(item, overGroups(item, inner) + keptName);
    }
    Stream.of(HiveParser.TOK_GROUPBY, HiveParser.TOK_HAVING, HiveParser.TOK_ORDERBY)
        .flatMap(type -> block.clause(type).stream())
        .forEach(clause -> edits.put(clause, overGroups(clause, inner)));
    block.clause(HiveParser.TOK_WHERE).ifPresent(where -> edits.put(where, ""));
    edits.put(
        block.from(),
        "FROM (\n  SELECT %s\n  %s\n  GROUP BY %s) per_value"
            .formatted(
                String.join(", ", inner),
                block.rows(),
                Stream.concat(keys.stream(), Stream.of(counted)).collect(joining(", "))));
    return block.statement().textWith(edits);
  }

  /** The text of {@code part} in terms of the inner query, whose columns it adds to. */
  private String overGroups(Syntax part, List<String> inner) {
    Map<Syntax, String> edits = new HashMap<>();
    for (Syntax node :
        part.descendantsUntil(below -> keyIndex(below) >= 0 || isAggregate(below)).toList()) {
      if (keyIndex(node) >= 0 && !(part.is(HiveParser.TOK_ORDERBY) && isSelectAlias(node))) {
        edits.put(node, Funnel.alias(keyIndex(node)));
      } else if (isAggregate(node) && node.is(HiveParser.TOK_FUNCTIONDI)) {
        edits.put(node, "count(counted)");
      } else if (isAggregate(node)) {
        String name = "part_" + (inner.size() - block.groupKeys().size() - 1);
        inner.add(node.text() + " AS " + name);
        edits.put(node, requireNonNull(FINISH.get(node.functionName())).formatted(name));
      }
    }
    return part.textWith(edits);
  }

  private int keyIndex(Syntax node) {
    List<Syntax> keys = block.groupKeys();
    return IntStream.range(0, keys.size())
        .filter(i -> keys.get(i).matches(node))
        .findFirst()
        .orElse(-1);
  }

  private boolean isSelectAlias(Syntax node) {
    return node.is(HiveParser.TOK_TABLE_OR_COL)
        && block.items().stream().map(QueryBlock::alias).anyMatch(node.columnName()::equals);
  }

  private static boolean isAggregate(Syntax node) {
    return FINISH.containsKey(node.functionName()) && !isWindow(node);
  }

  private static boolean isWindow(Syntax call) {
    return call.child(HiveParser.TOK_WINDOWSPEC).isPresent();
  }
}
