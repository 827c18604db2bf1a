package io.unskew.cli.explain;

import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.script.Syntax;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/** Says why a filter on a bucket column does not spare Hive the other buckets. */
record PruningNotes(Catalog catalog) {
  private static final String SWITCH = "hive.tez.bucket.pruning";

  List<String> of(PlanOperator filter) {
    return catalog
        .table(filter.root().table())
        .filter(table -> !table.bucketColumns().isEmpty())
        .stream()
        .flatMap(table -> comparedWithConstants(filter).flatMap(side -> note(table, side).stream()))
        .toList();
  }

  private Optional<String> note(TableInfo table, String compared) {
    List<String> columns = table.bucketColumns();
    if (columns.stream().noneMatch(column -> KeyExpression.mentions(compared, column))) {
      return Optional.empty();
    }
    String lost = "No bucket pruning on " + table.name() + ": ";
    if (columns.size() > 1) {
      return Optional.of(lost + "Hive prunes only tables with one bucket column.");
    }
    if (!columns.contains(compared)) {
      return Optional.of(lost + KeyExpression.blame(compared) + ".");
    }
    return catalog.isSet(SWITCH, false)
        ? Optional.of(lost + SWITCH + " is false.")
        : Optional.empty();
  }

  /** The left sides of the predicate's = and IN. Hive prints a predicate as SQL, constants last. */
  private static Stream<String> comparedWithConstants(PlanOperator filter) {
    return PlanOperator.expressions(filter.text("predicate")).stream()
        .flatMap(predicate -> Syntax.parse("SELECT " + predicate).stream())
        .flatMap(Syntax::descendants)
        .filter(node -> node.is(HiveParser.EQUAL) || node.functionName().equals("in"))
        .map(node -> node.is(HiveParser.EQUAL) ? node.children() : node.arguments())
        .filter(
            sides ->
                sides.get(1).descendants().noneMatch(node -> node.is(HiveParser.TOK_TABLE_OR_COL)))
        .map(sides -> sides.get(0).text().replaceFirst("^\\((.*)\\)$", "$1"));
  }
}
