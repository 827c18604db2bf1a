package io.unskew.plan;

import io.unskew.hive.Wiring;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeFieldDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;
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
    boolean renames = above instanceof SelectDesc && !((SelectDesc) above).isSelStarNoCompute();
    return toTheInputOf(
        first,
        Wiring.parentOf(step),
        renames ? through((SelectDesc) above, expression) : expression);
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
