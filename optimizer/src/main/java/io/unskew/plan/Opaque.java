package io.unskew.plan;

import io.unskew.verdict.Gap;
import io.unskew.verdict.Refusal;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;

/** Something that makes a value which a sample cannot compute. */
public enum Opaque {
  USERS_FUNCTION(Refusal.KEY_FROM_USERS_FUNCTION),
  NON_DETERMINISTIC(Refusal.KEY_NOT_DETERMINISTIC),
  REACHES_OUTSIDE(Refusal.KEY_FROM_OUTSIDE),
  AGGREGATE(Refusal.KEY_FROM_AGGREGATE),
  WINDOW(Refusal.KEY_FROM_WINDOW),
  LATERAL_VIEW(Refusal.KEY_FROM_LATERAL_VIEW),
  TABLE_FUNCTION(Refusal.KEY_FROM_TABLE_FUNCTION),
  SCRIPT(Refusal.KEY_FROM_SCRIPT),
  VIRTUAL_COLUMN(Refusal.KEY_FROM_VIRTUAL_COLUMN),
  UNTRACED(Refusal.KEY_UNTRACED);

  private final Refusal ofAKey;

  Opaque(Refusal ofAKey) {
    this.ofAKey = ofAKey;
  }

  /** What keeps a key that it makes from being sampled. */
  public Gap gap() {
    return Gap.of(ofAKey);
  }

  /** For an expression that is not pure: the innermost part that makes it so. */
  static Opaque in(ExprNodeDesc expression) {
    List<ExprNodeDesc> arguments = expression.getChildren();
    if (arguments != null) {
      for (ExprNodeDesc argument : arguments) {
        if (!Expressions.isPure(argument)) {
          return in(argument);
        }
      }
    }
    if (!(expression instanceof ExprNodeGenericFuncDesc)) {
      return UNTRACED;
    }
    ExprNodeGenericFuncDesc call = (ExprNodeGenericFuncDesc) expression;
    if (!FunctionRegistry.isBuiltInFuncExpr(call)) {
      return USERS_FUNCTION;
    }
    switch (Dependence.of(call)) {
      case OUTSIDE:
        return REACHES_OUTSIDE;
      case ATTEMPT:
        return NON_DETERMINISTIC;
      default:
        return UNTRACED;
    }
  }
}
