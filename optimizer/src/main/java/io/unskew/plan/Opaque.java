package io.unskew.plan;

import java.util.List;
import org.apache.hadoop.hive.ql.exec.FunctionRegistry;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeGenericFuncDesc;

/** Something that makes a value which a sample cannot compute. */
public enum Opaque {
  USERS_FUNCTION("a user's function"),
  NON_DETERMINISTIC("a non-deterministic function"),
  REACHES_OUTSIDE("a function that runs a method or reads a file that the query names"),
  AGGREGATE("an aggregate"),
  WINDOW("a window"),
  LATERAL_VIEW("a lateral view"),
  TABLE_FUNCTION("a table function"),
  SCRIPT("a script"),
  VIRTUAL_COLUMN("a virtual column"),
  UNTRACED("a part of the plan that Unskew cannot follow");

  private final String words;

  Opaque(String words) {
    this.words = words;
  }

  /** Completes "its key comes from". */
  public String words() {
    return words;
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
    // Some versions of reflect() declare themselves non-deterministic.
    return FunctionRegistry.isDeterministic(call.getGenericUDF())
            || Expressions.functionName(call).startsWith("GenericUDFReflect")
        ? REACHES_OUTSIDE
        : NON_DETERMINISTIC;
  }
}
