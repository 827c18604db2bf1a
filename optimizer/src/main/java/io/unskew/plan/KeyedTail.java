package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.Optional;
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

  static Optional<KeyedTail> of(Shuffle join) {
    try {
      KeyedTail tail = new KeyedTail(GroupBy.nextStep(join.node().operator()));
      return join.stage().graph().isPresent() && tail.canMove(join)
          ? Optional.of(tail)
          : Optional.empty();
    } catch (Refused cannot) {
      return Optional.empty();
    }
  }

  private boolean canMove(Shuffle join) throws Refused {
    if (!isAWindow()) {
      new GroupBy(join);
    } else if (join.node().work().getVectorMode() || !needsOnlyItsPartitions()) {
      return false;
    } else {
      GroupBy.checkANewShuffle(join, partitioning());
    }
    // The NULLs arise in every reducer, so Hive's own result has them in pieces that a shuffle
    // would unite.
    Set<String> filled = Join.of(join).columnsThatMayBeFilled();
    return !RequiredProperty.below(operator).isPresent()
        && partitioning().stream()
            .map(key -> Backtracking.toTheInputOf(join.node().operator(), operator, key))
            .flatMap(Expressions::columns)
            .noneMatch(column -> filled.contains(column.getColumn()));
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
