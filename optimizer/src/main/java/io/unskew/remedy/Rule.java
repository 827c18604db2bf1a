package io.unskew.remedy;

import io.unskew.plan.Shuffle;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** One remedy. It says what would help; whether that is safe is the verifier's business. */
public interface Rule {
  Rewrite name();

  /** Whether the shuffle is of its kind, and so worth a sample. It looks only at the plan. */
  boolean serves(Shuffle shuffle);

  /** Refuses only if it can think of no plan. */
  ShufflePlan propose(RuleContext context) throws Refused, HiveException;

  /**
   * Refuses a safe plan that would not pay, or would leave a worse table. It comes after the
   * verifier, since it may take a sample.
   */
  default void checkWorth(ShufflePlan plan, RuleContext context) throws Refused {}
}
