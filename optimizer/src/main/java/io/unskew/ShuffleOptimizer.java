package io.unskew;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyCensus;
import io.unskew.balance.Skew;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Guards;
import io.unskew.plan.Shuffle;
import io.unskew.rule.Case;
import io.unskew.rule.Rule;
import io.unskew.verdict.Advice;
import io.unskew.verdict.Cure;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Takes one shuffle from its plan to a verdict: guards, evidence, rules, the best proposal. */
public final class ShuffleOptimizer {
  /** Few enough rows for a map join at Hive's default size limit, unless they are very wide. */
  private static final int MAP_JOIN_ROWS = 60_000;

  private final Statement statement;
  private final Guards guards;
  private final Examiner examiner;

  public ShuffleOptimizer(Statement statement, Guards guards, Examiner examiner) {
    this.statement = statement;
    this.guards = guards;
    this.examiner = examiner;
  }

  /** What keeps a shuffle from being looked at any further. It reads no data. */
  public Optional<Refusal> objection(Shuffle shuffle) {
    try {
      guards.check(shuffle);
      Refusal.NO_REMEDY.unless(statement.samplesWithoutARemedy || !rulesFor(shuffle).isEmpty());
      return Optional.empty();
    } catch (Refused refused) {
      return Optional.of(refused.refusal);
    }
  }

  private static List<Rule> rulesFor(Shuffle shuffle) {
    return Rule.all().stream()
        .filter(rule -> rule.serves(shuffle.consumer().purpose()))
        .collect(toList());
  }

  /** If it throws, the plan is as it was. */
  public Verdict optimize(Shuffle shuffle, Choice.Gate gate) throws HiveException, IOException {
    Subject subject = shuffle.subject();
    Optional<Refusal> objection = objection(shuffle);
    if (objection.isPresent()) {
      return Verdict.refused(
          subject, examiner.looksLarge(shuffle), Optional.empty(), objection.get());
    }
    Findings findings = examiner.examine(shuffle);
    try {
      Skew skew = findings.skew();
      Refusal.NO_REMEDY.unless(!rulesFor(shuffle).isEmpty());
      Case at =
          new Case(
              shuffle,
              skew,
              statement.conf,
              statement.limits,
              statement.scratch,
              statement.askedFor);
      Cure cure = new Choice(at, rulesFor(shuffle)).applyTheBest(findings.basis(), gate);
      return Verdict.treated(
          subject, findings.diagnosis(), cure, mapJoinAdvice(shuffle, skew.census()));
    } catch (Refused refused) {
      return Verdict.refused(
          subject, findings.isLarge(), Optional.of(findings.diagnosis()), refused.refusal);
    }
  }

  private Optional<Advice> mapJoinAdvice(Shuffle shuffle, KeyCensus census) {
    int big = census.largestInput();
    if (!shuffle.consumer().maySpread(big) || census.rows() - census.rows(big) >= MAP_JOIN_ROWS) {
      return Optional.empty();
    }
    if (!HiveSettings.convertsToMapJoins(statement.conf)) {
      return Optional.of(Advice.ALLOW_MAP_JOINS);
    }
    boolean analyzed =
        shuffle.inputs().stream()
            .filter(input -> input.position() != big)
            .flatMap(input -> input.feeds().stream())
            .allMatch(feed -> feed.scan().isAnalyzed());
    return Optional.of(analyzed ? Advice.RAISE_THE_MAP_JOIN_SIZE : Advice.ANALYZE);
  }
}
