package io.unskew.driver;

import static java.util.stream.Collectors.toList;

import io.unskew.pass.JoinByHash;
import io.unskew.pass.RegroupTail;
import io.unskew.pass.SortInReducers;
import io.unskew.pass.StitchFiles;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Pass;
import io.unskew.remedy.Rule;
import io.unskew.remedy.bypass.BypassHotRows;
import io.unskew.remedy.outer.SaltOuterJoin;
import io.unskew.remedy.partial.KeepAggregating;
import io.unskew.remedy.parts.WriteInParts;
import io.unskew.remedy.ranges.CutWindow;
import io.unskew.remedy.salt.SaltJoin;
import io.unskew.remedy.split.SplitAtRunTime;
import io.unskew.remedy.topn.LimitWindow;
import io.unskew.remedy.twophase.AggregateInTwoPhases;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** All rules and passes. */
final class Rules {
  /**
   * Where plans are as good as each other, and for the cause of a refusal, the first one counts.
   */
  private static final List<Rule> CURES =
      Arrays.asList(
          new SaltJoin(),
          new BypassHotRows(),
          new SaltOuterJoin(),
          new LimitWindow(),
          new CutWindow(),
          new AggregateInTwoPhases(),
          new KeepAggregating(),
          new WriteInParts());

  /** These need no evidence, and serve a shuffle on which it leaves doubt. */
  private static final List<Rule> PRECAUTIONS =
      Arrays.asList(new SplitAtRunTime(), new LimitWindow());

  private Rules() {}

  static List<Rule> curesFor(Shuffle shuffle) {
    return CURES.stream().filter(rule -> rule.serves(shuffle)).collect(toList());
  }

  static Optional<Rule> precautionFor(Shuffle shuffle) {
    return PRECAUTIONS.stream().filter(rule -> rule.serves(shuffle)).findFirst();
  }

  static Stream<Rule> allFor(Shuffle shuffle) {
    return Stream.concat(CURES.stream(), PRECAUTIONS.stream()).filter(rule -> rule.serves(shuffle));
  }

  /**
   * In the order in which they add to a plan. Blocks come last, since no later stage could read
   * their rows.
   */
  static List<Pass> passes(RegroupTail.Lookahead lookahead) {
    return Arrays.asList(
        new RegroupTail(lookahead),
        new StitchFiles(),
        new SplitAtRunTime(),
        new JoinByHash(),
        new SortInReducers());
  }
}
