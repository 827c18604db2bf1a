package io.unskew.rewrite.verify;

import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;

/**
 * With its copies counted, a plan's fullest reducer must be clearly emptier than Hive's. A
 * precaution has no evidence for that, and so may add no tasks before the job.
 */
final class Gain implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    if (plan.isPrecaution()) {
      Refusal.NO_GAIN.unless(
          !plan.pinnedReducers().isPresent() && !plan.addedShuffle().isPresent());
    } else {
      plan.estimate
          .obstacle()
          .unless(
              plan.estimate.copies() <= query.limits.maxCopies
                  && plan.skew.isRelievedBy(plan.estimate.loads));
    }
  }
}
