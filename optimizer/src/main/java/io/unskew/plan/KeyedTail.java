package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveFaults;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.ptf.PTFQueryInputDef;
import org.apache.hadoop.hive.ql.plan.ptf.WindowTableFunctionDef;

/**
 * A GROUP BY or a window that runs in a join's reducer, because its key is the join's. It can get a
 * shuffle of its own.
 */
public final class KeyedTail {
  public final Operator<?> operator;

  private KeyedTail(Operator<?> operator) {
    this.operator = operator;
  }

  public static KeyedTail of(Shuffle join) throws Refused {
    KeyedTail tail = new KeyedTail(GroupBy.nextStep(join.node().operator()));
    if (tail.isAWindow()) {
      Refusal.UNKNOWN_SHAPE.unless(
          !join.node().work().getVectorMode() && tail.needsOnlyItsPartitions());
      GroupBy.checkANewShuffle(join, tail.partitioning());
    } else {
      new GroupBy(join);
    }
    Refusal.GROUPING_FOLLOWS.unless(!HiveFaults.emitsKeysInPieces(Join.of(join).desc()));
    // The NULLs arise in every reducer, so Hive's own result has them in pieces that a shuffle
    // would unite.
    Set<String> filled = Join.of(join).columnsThatMayBeFilled();
    Refusal.GROUPING_FOLLOWS.unless(
        tail.partitioning().stream()
            .map(key -> WindowSpec.overTheInputOf(join.node().operator(), tail.operator, key))
            .flatMap(Expressions::columns)
            .noneMatch(column -> filled.contains(column.getColumn())));
    return tail;
  }

  /** Whether nothing else keeps a join's rows from moving. */
  public static boolean follows(Shuffle join, boolean jarIsOnLlap) {
    try {
      return join.consumer().tailNeedsKeysTogether()
          && !RequiredProperty.below(of(join).operator).isPresent()
          && (jarIsOnLlap || !join.node().work().getLlapMode())
          && join.stage()
              .graph()
              .filter(
                  graph ->
                      graph.mayChangeItsTasks(join.node().work())
                          && graph.hasOnlySortedShuffles(join.node().work()))
              .isPresent();
    } catch (Refused cannot) {
      return false;
    }
  }

  public boolean isAWindow() {
    return WindowSpec.definitionOf(operator).isPresent();
  }

  public List<ExprNodeDesc> partitioning() {
    return WindowSpec.definitionOf(operator)
        .map(window -> WindowSpec.nodesOf(window.getPartition().getExpressions()))
        .orElseGet(() -> HiveCompat.keys((GroupByDesc) operator.getConf()));
  }

  /** A join's shuffle sorts by nothing but its key, so Hive merges no window that needs more. */
  private boolean needsOnlyItsPartitions() {
    WindowTableFunctionDef window = WindowSpec.definitionOf(operator).get();
    List<ExprNodeDesc> partitioning = partitioning();
    return window.getInput() instanceof PTFQueryInputDef
        && partitioning.stream().allMatch(ExprNodeColumnDesc.class::isInstance)
        && WindowSpec.nodesOf(window.getOrder().getExpressions()).stream()
            .allMatch(order -> ExprNodeDescUtils.indexOf(order, partitioning) >= 0);
  }
}
