package io.unskew.it.sweep;

import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * A value or an aggregate that Hive accepts over the {@link EdgeTables}.
 *
 * @param inputs the value's own tree, or the aggregate's arguments
 * @param vectorized whether Unskew means to vectorize it
 */
record Expression(String sql, TypeInfo type, List<ExprNodeDesc> inputs, boolean vectorized) {

  /** Only for a value. */
  ExprNodeDesc tree() {
    return inputs.get(0);
  }

  /** The same value, put to a use that has a rule of its own. */
  Expression vectorizedIf(Predicate<ExprNodeDesc> rule) {
    return new Expression(sql, type, inputs, rule.test(tree()));
  }

  /** Bytes that are not text would not survive the way to the client. */
  String printable() {
    return type.getTypeName().equals("binary") ? "hex(" + sql + ")" : sql;
  }
}
