package io.unskew.it.sweep;

import io.unskew.plan.Expressions;
import io.unskew.rewrite.vector.Vectorizable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.FunctionInfo;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.parse.SemanticException;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory;

/** Calls of every scalar function and aggregate that the running Hive has. */
final class Registry {
  /** Row by row, a join's tail runs stock Hive's own code, so a few types of argument will do. */
  private static final int CALLS_IN_ROW_MODE = 4;

  /**
   * A window runs after a shuffle of its own, and a tail that builds a runtime filter is refused.
   */
  private static final Set<String> NEVER_IN_A_TAIL =
      Set.of(
          "cume_dist",
          "dense_rank",
          "first_value",
          "lag",
          "last_value",
          "lead",
          "ntile",
          "percent_rank",
          "rank",
          "row_number",
          "bloom_filter");

  /** They fail stock Hive's query too. On JDK 17 it cannot serialize a plan with json_read. */
  private static final Set<String> ALWAYS_FAIL =
      Set.of(
          "json_read",
          "cardinality_violation",
          "exception_in_vertex_udaf",
          "exception_in_vertex_udf");

  final List<Expression> values = new ArrayList<>();
  final List<Expression> aggregates = new ArrayList<>();
  final Set<String> covered = new TreeSet<>();

  /** Not deterministic, or reaching outside the row. */
  final Set<String> impure = new TreeSet<>();

  /** Those for which no call was found. */
  final Set<String> missed = new TreeSet<>();

  private final Examiner examiner;
  private final Sketches sketches;
  private final Set<String> vectorizedFunctions = new HashSet<>();

  Registry(Examiner examiner, Sketches sketches) throws SemanticException {
    this.sketches = sketches;
    this.examiner = examiner;
    for (String name : new TreeSet<>(FunctionRegistry.getFunctionNames())) {
      FunctionInfo function = FunctionRegistry.getFunctionInfo(name);
      if (function == null
          || !function.isBuiltIn()
          || function.getFunctionClass().getName().startsWith("io.unskew.")
          || NEVER_IN_A_TAIL.contains(name)
          || ALWAYS_FAIL.contains(name)) {
        continue;
      }
      if (function.isGenericUDAF()) {
        add(name, aggregatesOf(name), aggregates);
      } else if (function.isGenericUDF() && !isPure(function.getGenericUDF())) {
        impure.add(name);
      } else if (function.isGenericUDF()) {
        add(name, callsOf(name, function), values);
      }
    }
  }

  private void add(String name, List<Expression> calls, List<Expression> all) {
    (calls.isEmpty() ? missed : covered).add(name);
    all.addAll(calls);
  }

  private static boolean isPure(GenericUDF function) {
    return Expressions.isPure(
        new ExprNodeGenericFuncDesc(TypeInfoFactory.voidTypeInfo, function, new ArrayList<>()));
  }

  private List<Expression> callsOf(String name, FunctionInfo function) {
    if (!Calls.writtenOut(name).isEmpty()) {
      return Calls.writtenOut(name).stream()
          .flatMap(sql -> examiner.typed(sql).stream())
          .filter(call -> examiner.results(call) >= 0)
          .toList();
    }
    if (sketches.readBy(name).isPresent()) {
      return few(name, typed(name, Calls.argumentsAfter(sketches.readBy(name).get())).toList());
    }
    List<Expression> plain = typed(name, Calls.plainArguments()).toList();
    if (plain.stream().anyMatch(Registry::isAVectorizedCall)
        && vectorizedFunctions.add(function.getFunctionClass().getName())) {
      List<Expression> all =
          Stream.concat(plain.stream(), typed(name, EdgeType.all().flatMap(Calls::argumentsAround)))
              .toList();
      return Stream.concat(
              all.stream().filter(Registry::isEverVectorized),
              few(name, all.stream().filter(call -> !isEverVectorized(call)).toList()).stream())
          .toList();
    }
    List<Expression> calls = few(name, plain);
    return calls.isEmpty() ? few(name, typed(name, Calls.mixedArguments(name)).toList()) : calls;
  }

  private static boolean isEverVectorized(Expression call) {
    return Vectorizable.byHivesCode(call.tree()) || Vectorizable.asFilter(call.tree());
  }

  private static boolean isAVectorizedCall(Expression call) {
    return Vectorizable.byHivesCode(call.tree()) && call.tree() instanceof ExprNodeGenericFuncDesc;
  }

  /** Each function gets other types. One that only ever gave NULL gets one call. */
  private List<Expression> few(String name, List<Expression> calls) {
    List<Expression> shuffled = new ArrayList<>(calls);
    Collections.shuffle(shuffled, new Random(name.hashCode()));
    List<Expression> telling =
        shuffled.stream()
            .filter(call -> examiner.results(call) > 0)
            .limit(CALLS_IN_ROW_MODE)
            .toList();
    return telling.isEmpty()
        ? shuffled.stream().filter(call -> examiner.results(call) == 0).limit(1).toList()
        : telling;
  }

  private Stream<Expression> typed(String name, Stream<List<String>> arguments) {
    return arguments.map(list -> examiner.typed(Calls.call(name, list))).flatMap(Optional::stream);
  }

  private List<Expression> aggregatesOf(String name) {
    if (sketches.readBy(name).isPresent()) {
      return aggregated(name, Stream.of(List.of(sketches.readBy(name).get())));
    }
    List<Expression> plain = aggregated(name, Calls.plainArguments());
    if (plain.stream().anyMatch(Expression::vectorized)) {
      Stream<String> others =
          Stream.concat(EdgeType.all().map(EdgeType::dimension), Calls.LITERALS.stream());
      return Stream.concat(plain.stream(), aggregated(name, others.map(List::of)).stream())
          .toList();
    }
    List<Expression> calls =
        new ArrayList<>(plain.isEmpty() ? aggregated(name, Calls.aggregateArguments()) : plain);
    Collections.shuffle(calls, new Random(name.hashCode()));
    return calls.stream().limit(CALLS_IN_ROW_MODE).toList();
  }

  private List<Expression> aggregated(String name, Stream<List<String>> arguments) {
    return arguments.flatMap(list -> examiner.aggregate(name, list).stream()).toList();
  }
}
