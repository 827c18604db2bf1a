package io.unskew.remedy;

import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.io.IOException;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Adds one part to the plans of all rules. */
public interface Pass {
  Rewrite name();

  /** Whether it has anything to add to this plan. */
  boolean appliesTo(ShufflePlan plan, RuleContext context);

  ShufflePlan apply(ShufflePlan plan, RuleContext context)
      throws Refused, HiveException, IOException;

  /** Whether a plan that it applies to is worthless without it. */
  default boolean isRequired() {
    return false;
  }
}
