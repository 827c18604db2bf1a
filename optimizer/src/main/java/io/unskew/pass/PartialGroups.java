package io.unskew.pass;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Origins;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/**
 * The partial aggregations in a join's tail. After a merge join, a group that goes with the key
 * gets all its rows in one stretch, so it does not matter how many groups fit in memory.
 */
final class PartialGroups {
  /** So many groups fit in the hash table of a small task. */
  private static final int FEW_GROUPS = 250_000;

  /** A column with so few values says next to nothing about the key. */
  private static final int FEW_VALUES = 1000;

  private PartialGroups() {}

  /**
   * Groups of the key alone are no more than the dimension's rows, which the hash join holds too.
   * Groups that also tell a key's rows apart can be as many as those rows.
   */
  static boolean needKeyOrder(Shuffle join, int streamed, double rowsOfAReducer) {
    if (rowsOfAReducer <= FEW_GROUPS) {
      return false;
    }
    Origins origins = new Origins(join, streamed);
    return join.consumer().retainedTail().stream()
        .filter(operator -> operator.getConf() instanceof GroupByDesc)
        .anyMatch(groups -> origins.mixKeyAndRow(groups, tellingColumns(groups)));
  }

  private static Stream<String> tellingColumns(Operator<?> groups) {
    return HiveCompat.keys((GroupByDesc) groups.getConf()).stream()
        .filter(key -> !hasFewValues(Wiring.parentOf(groups), key))
        .flatMap(Origins::columnsOf);
  }

  private static boolean hasFewValues(Operator<?> source, ExprNodeDesc key) {
    return Expressions.statistics(source, key)
        .filter(column -> column.getCountDistint() <= FEW_VALUES)
        .isPresent();
  }
}
