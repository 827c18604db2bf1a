package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * A row that reaches several tasks must be the same in every attempt, or be replayed. Otherwise the
 * result can hold two versions of it.
 */
final class RepeatableCopies implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    for (ShuffleInput input : plan.shuffle.inputs()) {
      if (!input.repeatsRows()) {
        for (PlanNode sink : input.sinks()) {
          checkThatCopiesAreReplayed(plan, input, sink);
        }
      }
    }
    if (plan.tracksUnmatchedRows()) {
      checkThatMatchesRepeat(plan.shuffle);
    }
  }

  private static void checkThatCopiesAreReplayed(
      ShufflePlan plan, ShuffleInput input, PlanNode sink) throws Refused {
    Set<Trait> soFar = EnumSet.noneOf(Trait.class);
    for (Tap tap : plan.tapsOn(sink)) {
      boolean replayed = soFar.contains(Trait.REPLAYS_COPIES) || soFar.contains(Trait.REPLAYS_ALL);
      Set<Trait> traits = tap.stage.traits();
      if (traits.contains(Trait.COPIES_ROWS) && !replayed) {
        throw RepeatableRouting.blame(Refusal.COPIES_MAY_DIFFER, input);
      }
      // Two attempts of a reader might disagree on whether the broadcast rows fit.
      if (traits.contains(Trait.BROADCASTS_ROWS)) {
        throw RepeatableRouting.blame(Refusal.DIMENSION_MAY_DIFFER, input);
      }
      soFar.addAll(traits);
    }
    boolean isReadByEachPart =
        plan.shuffle.inputs().stream()
            .anyMatch(other -> !other.equals(input) && plan.maySplit(other));
    if (isReadByEachPart
        && !(soFar.contains(Trait.REPLAYS_ALL)
            && plan.manager().get().constraints().savedInputs.contains(input.position()))) {
      throw RepeatableRouting.blame(Refusal.COPIES_MAY_DIFFER, input);
    }
  }

  /** A reducer's first report of its unmatched rows stands for all its attempts. */
  private static void checkThatMatchesRepeat(Shuffle join) throws Refused {
    List<ExprNodeDesc> conditions = Join.of(join).furtherConditions();
    Refusal.ROWS_MAY_DIFFER.ifAny(conditions.stream().flatMap(Expressions::impureCalls));
    for (ShuffleInput input : join.inputs()) {
      if (!conditions.isEmpty() && !input.repeatsRows()) {
        throw RepeatableRouting.blame(Refusal.ROWS_MAY_DIFFER, input);
      }
    }
  }
}
