package io.unskew.rewrite;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;

/** The columns that a merge join reads and emits. */
public final class JoinColumns {
  /** For each input, the value of a shuffled row. */
  public final List<TableDesc> values;

  /** For each input, the columns that it gives to a joined row. */
  public final Map<Byte, List<ExprNodeDesc>> expressions;

  public final List<String> names;

  public JoinColumns(
      List<TableDesc> values, Map<Byte, List<ExprNodeDesc>> expressions, List<String> names) {
    this.values = values;
    this.expressions = expressions;
    this.names = names;
  }
}
