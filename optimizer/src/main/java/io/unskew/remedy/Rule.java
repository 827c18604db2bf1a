package io.unskew.remedy;

import io.unskew.remedy.topn.LimitWindow;
import io.unskew.remedy.partial.KeepAggregating;
import io.unskew.remedy.bypass.BypassHotRows;
import io.unskew.remedy.ranges.CutWindow;
import io.unskew.remedy.split.SplitAtRunTime;
import io.unskew.remedy.outer.SaltOuterJoin;
import io.unskew.remedy.salt.SaltJoin;
import io.unskew.remedy.twophase.AggregateInTwoPhases;
import io.unskew.plan.Shuffle;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.Arrays;
import java.util.List;

/** One remedy. It is asked only about skewed shuffles that the guards have let through. */
public interface Rule {
  /** Where proposals are as good as each other, and for a refusal's cause, the first one counts. */
  static List<Rule> all() {
    return Arrays.asList(
        new SaltJoin(),
        new BypassHotRows(),
        new SaltOuterJoin(),
        new LimitWindow(),
        new CutWindow(),
        new AggregateInTwoPhases(),
        new KeepAggregating());
  }

  /**
   * The rules that need no evidence, for a shuffle on which it leaves doubt. The first that serves
   * one counts.
   */
  static List<Rule> precautions() {
    return Arrays.asList(new SplitAtRunTime(), new LimitWindow());
  }

  Remedy remedy();

  /** Whether the shuffle is of its kind, and so worth a sample. It looks only at the plan. */
  boolean serves(Shuffle shuffle);

  /** Works out what it would do, and changes nothing. */
  Proposal propose(RuleContext context) throws Refused;
}
