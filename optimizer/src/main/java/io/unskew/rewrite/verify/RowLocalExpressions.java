package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.plan.Consumer;
import io.unskew.plan.Expressions;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Window;
import io.unskew.plan.WindowSpec;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;

/**
 * An expression that a plan evaluates itself, moves to another task or shows other rows must depend
 * on its own row alone. Hive's {@code deterministic} mark does not say that, since {@code lag} has
 * it.
 */
final class RowLocalExpressions implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    Consumer consumer = plan.shuffle.consumer();
    if (consumer instanceof Window) {
      Refusal.ARGUMENT_READS_OTHER_ROWS.ifAny(
          ((Window) consumer)
              .spec().functions().stream()
                  .flatMap(function -> WindowSpec.argumentsOf(function).stream())
                  .flatMap(Expressions::impureCalls));
    }
    if (plan.has(Trait.DIVERTS_ROWS)) {
      // Scan task N and reducer N would count from one start, and only one of them may suit LLAP.
      Refusal.TASK_DEPENDENT_FUNCTION.ifAny(
          retained(plan.shuffle).flatMap(Expressions::taskDependentCalls));
    }
    if (plan.hashJoin().isPresent()) {
      // Its rows come in the order of their fetching, which differs when a task reruns.
      Refusal.ORDER_MATTERS.unless(
          retained(plan.shuffle).noneMatch(Expressions::dealsAtRandom), "a shuffle without a key");
      Refusal.ORDER_MATTERS.ifAny(
          retained(plan.shuffle)
              .flatMap(desc -> Expressions.decidingFor(desc).stream())
              .flatMap(Expressions::callsWithState));
    }
  }

  private static Stream<OperatorDesc> retained(Shuffle shuffle) {
    return Stream.concat(
        Stream.of(shuffle.node().desc()),
        shuffle.consumer().retainedTail().stream().map(Operator::getConf));
  }
}
