package io.unskew.rewrite.verify;

import io.unskew.plan.Shuffle;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;

/** Allows the plans that are proven safe and worth their cost, and refuses all others. */
public final class Verifier {
  /** One of the things that must hold of every plan. */
  interface Check {
    void check(ShufflePlan plan, QueryContext query) throws Refused;
  }

  /** A user hears the first refusal, so those that no setting can lift come first. */
  private static final List<Check> CHECKS =
      Arrays.asList(
          new ConsumerRequirements(),
          new RowLocalExpressions(),
          new KnownHiveFaults(),
          new RepeatableRouting(),
          new RepeatableCopies(),
          new TaskCounts(),
          new Placement(),
          new Gain());

  private final QueryContext query;

  public Verifier(QueryContext query) {
    this.query = query;
  }

  /**
   * Refuses a shuffle for which no plan could pass. It needs no evidence, and so saves a sample.
   */
  public void screen(Shuffle shuffle) throws Refused {
    Preconditions.check(shuffle, query);
  }

  public void verify(ShufflePlan plan) throws Refused {
    screen(plan.shuffle);
    for (Check each : CHECKS) {
      each.check(plan, query);
    }
  }
}
