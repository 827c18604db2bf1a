package io.unskew.remedy.partial;

import io.unskew.balance.LoadEstimate;
import io.unskew.balance.Skew;
import io.unskew.plan.Aggregation;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;

/** Keeps the partial aggregations before a shuffle from giving up. */
public final class KeepAggregating implements Rule {

  @Override
  public Rewrite name() {
    return Rewrite.AGGREGATION;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer().isAggregatedFirst();
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    Skew skew = context.skew;
    LoadEstimate loads = context.loadsWithout(skew.keys(), skew.before().reducers());
    Refusal.AGGREGATED_FIRST.unless(
        loads.total() / skew.load() > Aggregation.of(context.shuffle).leastReduction(context.conf));
    return context
        .planWith(new Estimate(skew.keys(), loads).dependingOnTasks(true))
        .keepingAggregating();
  }
}
