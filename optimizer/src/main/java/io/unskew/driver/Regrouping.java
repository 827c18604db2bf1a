package io.unskew.driver;

import static java.util.Collections.singletonList;

import io.unskew.rewrite.lower.Change;
import io.unskew.rewrite.lower.DivideAggregation;
import io.unskew.rewrite.lower.ShuffleBeforeWindow;
import io.unskew.hive.CounterLimit;
import io.unskew.hive.TezGraph;
import io.unskew.hive.TezSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.KeyedTail;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Stage;
import io.unskew.remedy.RuleContext;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Optional;

/**
 * Gives the GROUP BY or window in a join's own reducer a shuffle of its own, so that the join's
 * rows may move. It stays only if the join is then changed.
 */
final class Regrouping {
  private final Change change;

  private final Stage stage;
  private final KeyedTail tail;

  /** Leaves the plan as it is. */
  Regrouping(RuleContext context) throws Refused {
    stage = context.shuffle.stage();
    PlanNode join = context.shuffle.node();
    TezGraph graph = stage.graph().get();
    tail = KeyedTail.of(context.shuffle);
    // The rows of one join key would go to many writers.
    Refusal.SMALL_FILES.unless(context.shuffle.writes().dynamicPartitions().isEmpty());
    Refusal.COUNTER_LIMIT.unless(new CounterLimit(new TezSettings(context.conf)).allows(graph, 1));
    int reducers = context.skew.before().reducers();
    change =
        new Change(
            stage,
            singletonList(
                tail.isAWindow()
                    ? new ShuffleBeforeWindow(graph, join, tail, reducers)
                    : new DivideAggregation(graph, join, tail.operator, reducers, context.conf)));
  }

  /**
   * Returns a window's new shuffle, which is as skewed as the join's was, and needs a remedy too.
   */
  Optional<Shuffle> apply() {
    change.apply();
    try {
      return stage.consumers().stream()
          .filter(
              root -> tail.isAWindow() && root.operator().equals(Wiring.parentOf(tail.operator)))
          .findFirst()
          .map(root -> new Shuffle(stage, root));
    } catch (RuntimeException | LinkageError fault) {
      undo();
      throw fault;
    }
  }

  void undo() {
    change.undo();
  }
}
