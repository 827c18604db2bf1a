package io.unskew.plan;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeConstantDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDF;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFBetween;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFIn;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqual;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqualOrGreaterThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPEqualOrLessThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPGreaterThan;
import org.apache.hadoop.hive.ql.udf.generic.GenericUDFOPLessThan;

/**
 * A filter such as {@code row_number() = 1}, which keeps the first rows of each window partition.
 */
public final class RankFilter {
  /** More rows than this may still make a key hot. */
  private static final int MOST_ROWS = 1000;

  /** {@code row_number}, {@code rank} or {@code dense_rank}. */
  public final String function;

  /** No row of a higher number passes. */
  public final int limit;

  private RankFilter(String function, int limit) {
    this.function = function;
    this.limit = limit;
  }

  static Optional<RankFilter> of(PlanNode filter, ExprNodeDesc condition) {
    if (!(condition instanceof ExprNodeGenericFuncDesc) || condition.getChildren().isEmpty()) {
      return Optional.empty();
    }
    GenericUDF test = ((ExprNodeGenericFuncDesc) condition).getGenericUDF();
    List<ExprNodeDesc> operands = new ArrayList<>(condition.getChildren());
    boolean between =
        test instanceof GenericUDFBetween && operands.remove(0).getExprString().equals("false");
    boolean columnFirst = operands.get(0) instanceof ExprNodeColumnDesc;
    boolean bounds =
        test instanceof GenericUDFOPEqual
            || (columnFirst
                ? between
                    || test instanceof GenericUDFIn
                    || test instanceof GenericUDFOPLessThan
                    || test instanceof GenericUDFOPEqualOrLessThan
                : test instanceof GenericUDFOPGreaterThan
                    || test instanceof GenericUDFOPEqualOrGreaterThan);
    ExprNodeDesc column = operands.remove(columnFirst ? 0 : operands.size() - 1);
    double limit = operands.stream().mapToDouble(RankFilter::numberIn).max().orElse(Double.NaN);
    return Optional.of(column)
        .filter(compared -> bounds && limit <= MOST_ROWS)
        .flatMap(compared -> windowFunction(filter, compared))
        .filter(name -> name.matches("row_number|rank|dense_rank"))
        .map(name -> new RankFilter(name, (int) Math.max(1, limit)));
  }

  /**
   * A sample cannot rank its rows, but it can keep one of each partition, and so sees that a
   * frequent key is gone.
   */
  void addTo(ScanProgramBuilder program) {
    program.add(new Step.Distinct(program.partitionSlots));
    if (!function.equals("row_number")) {
      program.markExtraRows(); // Any number of rows may tie.
    }
  }

  private static double numberIn(ExprNodeDesc operand) {
    Object value =
        operand instanceof ExprNodeConstantDesc
            ? ((ExprNodeConstantDesc) operand).getValue()
            : null;
    return value instanceof Number ? ((Number) value).doubleValue() : Double.NaN;
  }

  /** The function that makes a column of {@code reader}'s input, if a window in its vertex does. */
  private static Optional<String> windowFunction(PlanNode reader, ExprNodeDesc column) {
    PlanNode source = reader.parent().orElse(null);
    if (source == null || !(column instanceof ExprNodeColumnDesc)) {
      return Optional.empty();
    }
    if (OperatorKind.of(source.desc()) == OperatorKind.ROW_BY_ROW) {
      return windowFunction(
          source, Backtracking.toTheInputOf(source.operator(), reader.operator(), column));
    }
    return WindowSpec.definitionOf(source.operator())
        .flatMap(
            window ->
                window.getWindowFunctions().stream()
                    .filter(
                        function ->
                            function
                                .getAlias()
                                .equalsIgnoreCase(((ExprNodeColumnDesc) column).getColumn()))
                    .findFirst())
        .map(function -> function.getName().toLowerCase(Locale.ROOT));
  }
}
