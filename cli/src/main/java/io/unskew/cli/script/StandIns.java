package io.unskew.cli.script;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.Sql;
import io.unskew.cli.hive.TableName;
import io.unskew.cli.terminal.Text;
import io.unskew.cli.user.UserError;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.parse.HiveParser;

/**
 * Follows the tables that a script makes for itself. Each gets a temporary table under another
 * name, which is filled only if a later statement uses it. No statement that is run here names a
 * table of the user's as its target.
 */
final class StandIns {
  private static final Pattern ESTIMATE = Pattern.compile("Num rows: (\\d{1,18})");

  private final HiveClient hive;
  private final long mostRows;
  private final Map<TableName, StandIn> tables = new HashMap<>();
  private final Set<TableName> dropped = new HashSet<>();
  private final Queue<Step> waiting = new ArrayDeque<>();
  private int made;

  private static final class StandIn {
    final TableName name;

    /** Why it lacks rows that the script's table would have; empty if it has all. */
    String flaw = "";

    StandIn(TableName name) {
      this.name = name;
    }
  }

  /** A statement that makes or fills stand-ins. */
  private record Step(SqlStatement statement, List<StandIn> targets) {}

  /**
   * A statement is not run if Hive expects any of its steps to have more than {@code mostRows}
   * rows.
   */
  StandIns(HiveClient hive, long mostRows) {
    this.hive = hive;
    this.mostRows = mostRows;
  }

  void drop(Syntax table) {
    TableName name = nameOf(table);
    tables.remove(name);
    dropped.add(name);
  }

  /** For a CREATE TABLE or a CREATE VIEW, whose {@code query} already names stand-ins. */
  void define(SqlStatement statement, Syntax create, Optional<SqlStatement> query) {
    TableName name = nameOf(create.at(0));
    boolean isThere = tables.containsKey(name) || (!dropped.contains(name) && exists(name));
    if (isThere && create.child(HiveParser.TOK_IFNOTEXISTS).isPresent()) {
      return;
    }
    StandIn standIn = new StandIn(name.withSuffix("_staged" + ++made));
    tables.put(name, standIn);
    if (query.isEmpty() && create.child(HiveParser.TOK_TABLELOCATION).isPresent()) {
      standIn.flaw = "line " + statement.line() + " makes it over files that may be there already";
      return;
    }
    String definition =
        query.map(each -> "STORED AS ORC AS " + each.sql()).orElseGet(() -> columnsOf(create));
    waiting.add(
        new Step(
            statement.as("CREATE TEMPORARY TABLE " + standIn.name.sql() + " " + definition),
            List.of(standIn)));
  }

  private String columnsOf(Syntax create) {
    Optional<Syntax> like =
        create.child(HiveParser.TOK_LIKETABLE).filter(node -> !node.children().isEmpty());
    if (like.isPresent()) {
      TableName model = nameOf(like.get().at(0));
      return "LIKE " + (tables.containsKey(model) ? tables.get(model).name : model).sql();
    }
    Function<Syntax, String> list =
        columns ->
            columns.children().stream()
                .filter(column -> column.is(HiveParser.TOK_TABCOL))
                .map(Syntax::text)
                .collect(joining(", ", "(", "\n)"));
    return create.child(HiveParser.TOK_TABCOLLIST).map(list).orElse("")
        + create
            .child(HiveParser.TOK_TABLEPARTCOLS)
            .map(columns -> " PARTITIONED BY " + list.apply(columns))
            .orElse("")
        + " STORED AS ORC";
  }

  /** The statement with the stand-ins' names in it. They are filled first. */
  SqlStatement in(SqlStatement statement, Syntax syntax) {
    List<Syntax> uses = tables.isEmpty() ? List.of() : usesIn(syntax);
    StringBuilder sql = new StringBuilder(statement.sql());
    for (Syntax use : uses) {
      Syntax table = use.at(0);
      Optional<StandIn> standIn = filled(nameOf(table));
      if (standIn.isPresent()) {
        if (use.is(HiveParser.TOK_TABREF)
            && !use.at(use.children().size() - 1).is(HiveParser.Identifier)) {
          sql.insert(use.end(), " " + Sql.name(nameOf(table).table()));
        }
        sql.replace(table.start(), table.end(), standIn.get().name.sql());
      }
    }
    return statement.as(sql.toString());
  }

  /** The nodes whose first child names a table, from the statement's end to its start. */
  private static List<Syntax> usesIn(Syntax statement) {
    Set<String> withClauses =
        statement
            .descendants()
            .filter(node -> node.is(HiveParser.TOK_CTE))
            .flatMap(clause -> clause.children().stream())
            .map(subquery -> subquery.at(1).identifier())
            .collect(toSet());
    Map<Integer, Syntax> byStart = new TreeMap<>(Comparator.reverseOrder());
    statement
        .descendants()
        .filter(
            node ->
                node.is(
                    HiveParser.TOK_TABREF,
                    HiveParser.TOK_TAB,
                    HiveParser.TOK_UPDATE_TABLE,
                    HiveParser.TOK_DELETE_FROM))
        .filter(use -> use.at(0).is(HiveParser.TOK_TABNAME))
        .filter(
            use ->
                !use.is(HiveParser.TOK_TABREF)
                    || use.at(0).children().size() > 1
                    || !withClauses.contains(use.at(0).at(0).identifier()))
        .forEach(use -> byStart.put(use.at(0).start(), use));
    return List.copyOf(byStart.values());
  }

  /**
   * Where a stand-in cannot be filled, the table that an earlier run of the script left is the next
   * best.
   */
  private Optional<StandIn> filled(TableName name) {
    StandIn standIn = tables.get(name);
    if (standIn == null) {
      return Optional.empty();
    }
    while (!waiting.isEmpty()) {
      run(waiting.remove());
    }
    if (!standIn.flaw.isEmpty() && !exists(name)) {
      throw new UserError(
          "it uses " + name + ", which does not exist yet and has no stand-in: " + standIn.flaw);
    }
    return Optional.of(standIn).filter(each -> each.flaw.isEmpty());
  }

  private void run(Step step) {
    String line = "line " + step.statement.line();
    try {
      String plan = String.join("\n", hive.lines("EXPLAIN FORMATTED " + step.statement.sql()));
      long rows =
          ESTIMATE
              .matcher(plan)
              .results()
              .mapToLong(each -> Long.parseLong(each.group(1)))
              .max()
              .orElse(0);
      if (rows > mostRows) {
        step.targets.forEach(
            target ->
                target.flaw =
                    line
                        + " has about "
                        + Text.count(rows, "row")
                        + ", more than --stage-rows allows");
      } else {
        hive.execute(step.statement.sql());
      }
    } catch (UserError e) {
      step.targets.forEach(
          target -> target.flaw = line + " failed on a temporary table: " + e.getMessage());
    }
  }

  /** Keeps an INSERT for later, if all that it writes are stand-ins. */
  void noteWrites(SqlStatement staged, Syntax written) {
    if (!written.is(HiveParser.TOK_QUERY)) {
      noteOtherChange(staged, written);
      return;
    }
    List<Optional<StandIn>> targets =
        written
            .descendants()
            .filter(node -> node.is(HiveParser.TOK_DESTINATION, HiveParser.TOK_INSERT_INTO))
            .map(destination -> destination.at(0))
            .filter(target -> target.child(HiveParser.TOK_TMP_FILE).isEmpty())
            .map(target -> target.child(HiveParser.TOK_TABNAME).flatMap(this::soundStandIn))
            .toList();
    List<StandIn> standIns = targets.stream().flatMap(Optional::stream).toList();
    if (standIns.size() < targets.size()) {
      standIns.forEach(
          each -> each.flaw = "line " + staged.line() + " writes it together with another table");
    } else if (!standIns.isEmpty()) {
      waiting.add(new Step(staged, standIns));
    }
  }

  /** For a statement that is never run, and whose first table is the one that it changes. */
  void noteOtherChange(SqlStatement statement, Syntax syntax) {
    syntax
        .descendants()
        .filter(node -> node.is(HiveParser.TOK_TABNAME))
        .findFirst()
        .flatMap(this::soundStandIn)
        .ifPresent(
            each ->
                each.flaw =
                    "line " + statement.line() + " changes it in a way that is not followed");
  }

  private Optional<StandIn> soundStandIn(Syntax table) {
    return tables.isEmpty()
        ? Optional.empty()
        : Optional.ofNullable(tables.get(nameOf(table))).filter(each -> each.flaw.isEmpty());
  }

  private TableName nameOf(Syntax table) {
    return table.children().size() > 1
        ? new TableName(table.at(0).identifier(), table.at(1).identifier())
        : new TableName(hive.currentDatabase(), table.at(0).identifier());
  }

  private boolean exists(TableName name) {
    return hive.attempt(() -> hive.lines("DESCRIBE " + name.sql())).isPresent();
  }
}
