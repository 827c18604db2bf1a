package io.unskew.it.sweep;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.unskew.it.TestHive;
import io.unskew.it.runtime.Prerequisites;
import io.unskew.plan.Types;
import io.unskew.rewrite.vector.Vectorizable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

/** A join's tail computes what stock Hive does: every function, at the edges of every type. */
@Tag("long")
@ExtendWith(Prerequisites.class)
class SweepIT {
  private static final String JOIN = " FROM edge_facts f LEFT JOIN edge_dimension d ON f.k = d.k";
  private static final String SHOWN = JOIN + " WHERE " + EdgeTables.SHOWN + " OR d.zero IS NULL";

  private static final int COLUMNS_OF_A_QUERY = 1200;

  /** Hive 3 takes 64, and two tell the rows apart. */
  private static final int KEYS_OF_A_QUERY = 62;

  private static TestHive hive;
  private static Tails tails;
  private static Examiner examiner;
  private static Registry registry;

  @BeforeAll
  static void findCalls(@TempDir Path folder) throws IOException, HiveException {
    hive = TestHive.get();
    tails = new Tails(hive);
    EdgeTables.create(hive, folder);
    examiner = new Examiner(hive.session().conf());
    registry = new Registry(examiner, new Sketches(hive));
  }

  @Test
  void callsEveryFunction() {
    System.out.printf(
        "Swept %d functions in %d calls, %d of them vectorized, and %d aggregations; not %s%n",
        registry.covered.size(),
        registry.values.size(),
        registry.values.stream().filter(Expression::vectorized).count(),
        registry.aggregates.size(),
        registry.impure);
    assertThat(registry.missed).as("functions that need a call in Calls").isEmpty();
    assertThat(registry.covered).contains("+", "upper", "sum");
  }

  @Test
  void readsTheEdgeValuesAsTheyAreWritten() {
    String columns = EdgeType.all().map(EdgeType::dimension).collect(joining(", "));
    assertThat(hive.run("SELECT " + columns + " FROM edge_dimension WHERE k = 0").rows())
        .containsExactlyElementsOf(
            IntStream.range(0, EdgeType.VALUES)
                .mapToObj(edge -> EdgeType.all().map(type -> type.value(edge)))
                .map(row -> row.collect(joining("\t")).replace(EdgeType.NULL, "NULL"))
                .toList());
  }

  @TestFactory
  Stream<DynamicTest> computesTheSameValues() {
    return inQueries(
        "values",
        Stream.concat(columnsAndConstants(EdgeType.VALUES), registry.values.stream()),
        COLUMNS_OF_A_QUERY,
        values -> compareColumns("f.id, d.id", values, SHOWN));
  }

  /**
   * A vectorized filter has other code than the same test as a value, so those that use it go
   * together.
   */
  @TestFactory
  Stream<DynamicTest> keepsTheSameRows() {
    return Stream.concat(columnsAndConstants(EdgeType.VALUES), registry.values.stream())
        .filter(value -> value.type().getTypeName().equals("boolean"))
        .collect(partitioningBy(predicate -> Vectorizable.asFilter(predicate.tree())))
        .values()
        .stream()
        .flatMap(SweepIT::asFilters);
  }

  private static Stream<DynamicTest> asFilters(List<Expression> predicates) {
    return inQueries(
        "filters",
        predicates.stream(),
        EdgeTables.PICKS,
        some ->
            tails.assertSameRows(
                "SELECT f.pick, f.id, d.id FROM edge_picks f JOIN edge_dimension d ON f.k = d.k"
                    + " WHERE f.pick < "
                    + some.size()
                    + " AND "
                    + picked(some, 0, EdgeTables.PICKS),
                some,
                comparison -> Blame.predicates(comparison, some)));
  }

  @TestFactory
  Stream<DynamicTest> formsTheSameGroups() {
    Stream<Expression> someCalls =
        Stream.of(
                "f_int + d_bigint",
                "f_bigint * d_bigint",
                "f_string < d_string",
                "f_date = d_date",
                "f_int IS NULL",
                "upper(f_string)",
                "f_int * d_money - f_money")
            .map(SweepIT::typed);
    return inQueries(
        "group keys",
        Stream.concat(columnsAndConstants(3), someCalls)
            .filter(key -> key.type() instanceof PrimitiveTypeInfo)
            // Hive drops the type of a NULL here, and the tail then runs in row mode.
            .filter(key -> !key.sql().startsWith("CAST(NULL") && !key.sql().equals("NULL"))
            .map(key -> key.vectorizedIf(Vectorizable::asGroupKey)),
        KEYS_OF_A_QUERY,
        keys ->
            compareColumns(
                "f.edge * 100L + d.edge, count(*)",
                keys,
                SHOWN + " GROUP BY f.edge, d.edge, " + list(keys, Expression::sql)));
  }

  /** In a group of one row, no result depends on the order of the rows. */
  @TestFactory
  Stream<DynamicTest> aggregatesEachValueAlike() {
    return inQueries(
        "aggregates of one row",
        registry.aggregates.stream(),
        COLUMNS_OF_A_QUERY,
        some -> compareColumns("f.id, d.id", some, SHOWN + " GROUP BY f.id, d.id"));
  }

  @TestFactory
  Stream<DynamicTest> aggregatesManyValuesAlike() {
    return Stream.concat(
        inQueries(
            "aggregates of groups",
            exactAggregates(),
            COLUMNS_OF_A_QUERY,
            some -> compareColumns("d.edge, count(*)", some, JOIN + " GROUP BY d.edge")),
        inQueries(
            "aggregates of all rows",
            exactAggregates(),
            COLUMNS_OF_A_QUERY,
            some -> compareColumns("max(d.edge), count(*)", some, JOIN)));
  }

  /** The rounding of a floating-point sum depends on the order of the rows, in any plan. */
  private static Stream<Expression> exactAggregates() {
    return registry.aggregates.stream()
        .filter(aggregate -> aggregate.vectorized() && !Types.isFloating(aggregate.type()));
  }

  private static Stream<Expression> columnsAndConstants(int constantsOfAType) {
    Stream<String> untyped =
        Stream.of(
            "NULL",
            "CAST('Zürich' AS binary)",
            "INTERVAL '-1-2' YEAR TO MONTH",
            "INTERVAL '-1 02:03:04.5' DAY TO SECOND");
    return Stream.concat(
            EdgeType.all()
                .flatMap(
                    type ->
                        Stream.concat(
                            Stream.of(type.fact(), type.dimension()),
                            type.constants().limit(constantsOfAType))),
            untyped)
        .map(SweepIT::typed);
  }

  private static Expression typed(String sql) {
    return examiner.typed(sql).orElseThrow(() -> new AssertionError("Hive refuses " + sql));
  }

  /** One expression can put a whole tail into row mode, so they are sorted. */
  private static Stream<DynamicTest> inQueries(
      String use, Stream<Expression> expressions, int most, Consumer<List<Expression>> compare) {
    List<DynamicTest> tests = new ArrayList<>();
    expressions
        .collect(
            groupingBy(
                each -> each.vectorized() ? "vectorized" : "in row mode", TreeMap::new, toList()))
        .forEach(
            (path, all) -> {
              for (int from = 0; from < all.size(); from += most) {
                List<Expression> some = all.subList(from, Math.min(all.size(), from + most));
                String name = "%d %s, %s".formatted(some.size(), use, path);
                tests.add(dynamicTest(name, () -> compare.accept(some)));
              }
            });
    return tests.stream();
  }

  private static void compareColumns(String label, List<Expression> expressions, String from) {
    tails.assertSameRows(
        "SELECT " + label + ", " + list(expressions, Expression::printable) + from,
        expressions,
        comparison -> Blame.columns(comparison, expressions));
  }

  private static String list(List<Expression> expressions, Function<Expression, String> text) {
    return expressions.stream().map(text).collect(joining(", "));
  }

  /**
   * Tests each row by the predicate that its {@code pick} names, found by halving. The dimension's
   * zero keeps Hive from moving any of it before the join.
   */
  private static String picked(List<Expression> predicates, int from, int to) {
    if (from >= predicates.size()) {
      return "f.pick < d.zero";
    }
    if (to - from == 1) {
      return predicates.get(from).sql();
    }
    int middle = (from + to) / 2;
    return "(f.pick + d.zero < %1$dL AND %2$s OR f.pick + d.zero >= %1$dL AND %3$s)"
        .formatted(middle, picked(predicates, from, middle), picked(predicates, middle, to));
  }
}
