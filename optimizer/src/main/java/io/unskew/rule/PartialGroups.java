package io.unskew.rule;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toSet;

import io.unskew.hive.HiveCompat;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Iterator;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * The partial aggregations in a join's tail. After a merge join, a group that goes with the key
 * gets all its rows in one stretch, so it does not matter how many groups fit in memory.
 */
final class PartialGroups {
  /** So many groups fit in the hash table of a small task. */
  private static final int FEW_GROUPS = 250_000;

  /** A column with so few values says next to nothing about the key. */
  private static final int FEW_VALUES = 1000;

  private enum Origin {
    /** The key, or a column of the dimension. */
    KEY,
    ROW
  }

  private boolean mixesKeyAndRow;

  PartialGroups(Shuffle join, ShuffleInput big) {
    Map<String, Set<Origin>> columns = new HashMap<>();
    Iterator<String> names = Join.of(join).desc().getOutputColumnNames().iterator();
    for (Byte position : Join.of(join).desc().getTagOrder()) {
      for (ExprNodeDesc column :
          Join.of(join).desc().getExprs().getOrDefault(position, emptyList())) {
        boolean ofTheRow = position == big.position() && !column.getExprString().startsWith("KEY.");
        columns.put(names.next(), EnumSet.of(ofTheRow ? Origin.ROW : Origin.KEY));
      }
    }
    follow(join.node().operator(), columns);
  }

  /**
   * Groups of the key alone are no more than the dimension's rows, which the hash join holds too.
   * Groups that also tell a key's rows apart can be as many as those rows.
   */
  boolean needKeyOrder(double rowsOfAReducer) {
    return mixesKeyAndRow && rowsOfAReducer > FEW_GROUPS;
  }

  private void follow(Operator<?> parent, Map<String, Set<Origin>> columns) {
    for (Operator<?> child : parent.getChildOperators()) {
      OperatorDesc desc = child.getConf();
      if (desc instanceof GroupByDesc) {
        Set<Origin> origins = EnumSet.noneOf(Origin.class);
        HiveCompat.keys((GroupByDesc) desc).stream()
            .filter(key -> !hasFewValues(parent, key))
            .forEach(key -> origins.addAll(originsOf(key, columns)));
        mixesKeyAndRow |= origins.size() > 1;
      } else if (desc instanceof SelectDesc && !((SelectDesc) desc).isSelStarNoCompute()) {
        SelectDesc select = (SelectDesc) desc;
        Map<String, Set<Origin>> selected = new HashMap<>();
        for (int i = 0; i < select.getColList().size(); i++) {
          selected.put(
              select.getOutputColumnNames().get(i), originsOf(select.getColList().get(i), columns));
        }
        follow(child, selected);
      } else {
        follow(child, columns);
      }
    }
  }

  private static boolean hasFewValues(Operator<?> source, ExprNodeDesc key) {
    return Expressions.statistics(source, key)
        .filter(column -> column.getCountDistint() <= FEW_VALUES)
        .isPresent();
  }

  private static Set<Origin> originsOf(ExprNodeDesc expression, Map<String, Set<Origin>> columns) {
    return Expressions.columns(expression)
        .flatMap(
            column -> columns.getOrDefault(column.getColumn(), EnumSet.of(Origin.ROW)).stream())
        .collect(toSet());
  }
}
