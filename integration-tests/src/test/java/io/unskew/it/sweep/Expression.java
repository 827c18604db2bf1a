package io.unskew.it.sweep;

import io.unskew.plan.Expressions;
import java.util.List;
import java.util.Set;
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
  private static final Set<String> SIMPLE_TYPES =
      Set.of("tinyint", "smallint", "int", "bigint", "double", "string");

  /** Only for a value. */
  ExprNodeDesc tree() {
    return inputs.get(0);
  }

  /** The same value, put to a use that has a rule of its own. */
  Expression vectorizedIf(Predicate<ExprNodeDesc> rule) {
    return new Expression(sql, type, inputs, rule.test(tree()));
  }

  /** Whether the hottest key's shortcut can carry all that this reads from the big side. */
  boolean takesTheShortcut() {
    return inputs.stream()
        .flatMap(Expressions::columns)
        .filter(column -> column.getColumn().startsWith("f_"))
        .allMatch(column -> SIMPLE_TYPES.contains(column.getTypeString()));
  }

  /** Bytes that are not text would not survive the way to the client. */
  String printable() {
    return type.getTypeName().equals("binary") ? "hex(" + sql + ")" : sql;
  }
}
