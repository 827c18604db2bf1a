package io.unskew.plan;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.Wiring;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeFieldDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * Follows an expression back through selects and filters. Hive's own {@code
 * ExprNodeDescUtils.backtrack} goes by a map of columns that not every operator keeps up to date,
 * and this goes by the expressions that run.
 */
public final class Backtracking {
  private Backtracking() {}

  /**
   * An expression of {@code step}, over the rows that enter the selects and filters from {@code
   * first} down to it.
   */
  public static ExprNodeDesc toTheInputOf(
      Operator<?> first, Operator<?> step, ExprNodeDesc expression) {
    if (step.equals(first)) {
      return expression;
    }
    OperatorDesc above = Wiring.parentOf(step).getConf();
    return toTheInputOf(
        first,
        Wiring.parentOf(step),
        projects(above) ? through((SelectDesc) above, expression) : expression);
  }

  /**
   * Whether it is a select that makes columns of its own. Any other hands on those that it gets.
   */
  public static boolean projects(OperatorDesc desc) {
    return desc instanceof SelectDesc && !((SelectDesc) desc).isSelStarNoCompute();
  }

  /**
   * What a select or a filter evaluates to decide which rows it emits, and what these columns hold.
   */
  static List<ExprNodeDesc> decidingFor(OperatorDesc step, Set<String> columns) {
    if (projects(step)) {
      SelectDesc select = (SelectDesc) step;
      return valuesOf(columns, select.getOutputColumnNames(), select.getColList());
    }
    return step instanceof FilterDesc ? Expressions.decidingFor(step) : emptyList();
  }

  /**
   * The columns of its input that those expressions read, or that it hands on as {@code columns}.
   */
  static Set<String> inputsOf(OperatorDesc step, Set<String> columns) {
    Set<String> inputs = Expressions.columnNames(decidingFor(step, columns));
    if (!projects(step)) {
      inputs.addAll(columns);
    }
    return inputs;
  }

  static List<ExprNodeDesc> valuesOf(
      Set<String> wanted, List<String> names, List<ExprNodeDesc> values) {
    return IntStream.range(0, values.size())
        .filter(place -> wanted.contains(names.get(place)))
        .mapToObj(values::get)
        .collect(toList());
  }

  private static ExprNodeDesc through(SelectDesc select, ExprNodeDesc expression) {
    if (expression instanceof ExprNodeColumnDesc) {
      return select
          .getColList()
          .get(select.getOutputColumnNames().indexOf(((ExprNodeColumnDesc) expression).getColumn()))
          .clone();
    }
    if (expression instanceof ExprNodeFieldDesc) {
      ExprNodeFieldDesc field = (ExprNodeFieldDesc) expression.clone();
      field.setDesc(through(select, field.getDesc()));
      return field;
    }
    ExprNodeDesc copy = expression.clone();
    if (copy instanceof ExprNodeGenericFuncDesc) {
      copy.getChildren().replaceAll(child -> through(select, child));
    }
    return copy;
  }
}
