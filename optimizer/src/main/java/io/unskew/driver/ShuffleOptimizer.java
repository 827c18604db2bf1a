package io.unskew.driver;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.KeyCensus;
import io.unskew.hive.HiveSettings;
import io.unskew.rewrite.verify.Preconditions;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.RuleContext;
import io.unskew.pass.JoinByHash;
import io.unskew.remedy.Proposal;
import io.unskew.remedy.Rule;
import io.unskew.pass.SortInReducers;
import io.unskew.rewrite.QueryContext;
import io.unskew.verdict.Advice;
import io.unskew.verdict.Precaution;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Takes one shuffle from its plan to a verdict: guards, evidence, rules, the best proposal. */
public final class ShuffleOptimizer {
  /** Few enough rows for a map join at Hive's default size limit, unless they are very wide. */
  private static final int MAP_JOIN_ROWS = 60_000;

  private final QueryContext statement;
  private final Preconditions guards;
  private final Examiner examiner;
  private final boolean samplesWithoutARemedy;

  /**
   * A sample takes time, so a shuffle that no rule serves gets one only if a user asks for
   * verdicts.
   */
  public ShuffleOptimizer(QueryContext statement, Examiner examiner, boolean samplesWithoutARemedy) {
    this.samplesWithoutARemedy = samplesWithoutARemedy;
    this.statement = statement;
    this.guards = new Preconditions(statement.conf, statement.query, statement.limits.jarIsOnLlap);
    this.examiner = examiner;
  }

  /** What keeps a shuffle from being looked at any further. It reads no data. */
  public Optional<Refusal> objection(Shuffle shuffle) {
    try {
      guards.check(shuffle);
      Refusal.NO_REMEDY.unless(samplesWithoutARemedy || hasARemedy(shuffle));
      return Optional.empty();
    } catch (Refused refused) {
      return Optional.of(refused.refusal);
    }
  }

  public static boolean hasARemedy(Shuffle shuffle) {
    return !serving(shuffle, Rule.all()).isEmpty()
        || !serving(shuffle, Rule.precautions()).isEmpty();
  }

  private static List<Rule> serving(Shuffle shuffle, List<Rule> rules) {
    return rules.stream().filter(rule -> rule.serves(shuffle)).collect(toList());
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
    Function<Refusal, Verdict> refused =
        why -> Verdict.refused(subject, findings.isLarge(), Optional.of(findings.diagnosis()), why);
    if (!findings.skew().isPresent()) {
      return refused.apply(findings.refusal().get());
    }
    RuleContext context = new RuleContext(shuffle, findings.skew().get(), statement, findings.leaveDoubt());
    List<Rule> rules = serving(shuffle, Rule.all());
    Optional<Rule> precaution = serving(shuffle, Rule.precautions()).stream().findFirst();
    boolean askedFor =
        findings.isLarge()
            && precaution
                .filter(
                    rule -> rule.remedy().equals(Remedy.SPLIT) && context.wishes.asksFor(Remedy.SPLIT))
                .isPresent();
    Refusal refusal =
        findings
            .refusal()
            .orElse(precaution.isPresent() ? Refusal.DECIDED_LATER : Refusal.NO_REMEDY);
    if (!findings.refusal().isPresent() && !rules.isEmpty() && !askedFor) {
      try {
        return cure(context, rules, subject, findings, gate);
      } catch (Refused byAll) {
        refusal = byAll.refusal;
      }
    }
    if (refusal == Refusal.AGGREGATED_FIRST) {
      // Its figures are of the rows before their aggregation.
      return Verdict.refused(subject, findings.isLarge(), Optional.empty(), refusal);
    }
    if (!precaution.isPresent()
        || !(context.isDoubtful || askedFor || refusal == Refusal.DECIDED_LATER)) {
      return refused.apply(refusal);
    }
    Precaution taken = take(precaution.get(), context, gate);
    return refusal == Refusal.DECIDED_LATER && taken.refusal.isPresent()
        ? refused.apply(taken.refusal.get())
        : refused.apply(refusal).with(taken);
  }

  private Verdict cure(
      RuleContext context, List<Rule> rules, Subject subject, Findings findings, Choice.Gate gate)
      throws Refused, HiveException, IOException {
    Optional<Advice> advice = mapJoinAdvice(context.shuffle, context.skew.census());
    if (!context.shuffle.isJoin() || !context.shuffle.consumer().tailNeedsKeysTogether()) {
      return new Choice(context, rules).applyTheBest(subject, findings, advice, gate);
    }
    Regrouping regrouping = new Regrouping(context);
    if (!gate.isOpen()) {
      return new Choice(context, rules).adviseTheBest(subject, findings, advice);
    }
    Optional<Shuffle> added = regrouping.apply();
    boolean applied = false;
    try {
      if (added.isPresent()) {
        checkThatARuleServes(added.get());
      }
      Verdict verdict = new Choice(context, rules).applyTheBest(subject, findings, advice, gate);
      applied = true;
      added.ifPresent(gate::added);
      return verdict;
    } finally {
      if (!applied) {
        regrouping.undo();
      }
    }
  }

  /** A further shuffle would otherwise only move the straggler to the next vertex. */
  private void checkThatARuleServes(Shuffle added) throws Refused, HiveException, IOException {
    guards.check(added);
    Findings findings = examiner.examine(added);
    Refusal.GROUPING_FOLLOWS.unless(!findings.refusal().isPresent());
    RuleContext context = new RuleContext(added, findings.skew().get(), statement, findings.leaveDoubt());
    new Choice(context, serving(added, Rule.all())).checkThatOneServes();
  }

  private static Precaution take(Rule rule, RuleContext context, Choice.Gate gate) throws HiveException {
    try {
      List<Proposal> proposals = withAndWithoutBlocks(rule.propose(context), context);
      return new Precaution(
          rule.remedy(),
          FirstThatWorks.apply(proposals, context.shuffle.stage(), gate).applied,
          Optional.empty());
    } catch (Refused refused) {
      return new Precaution(rule.remedy(), false, Optional.of(refused.refusal));
    }
  }

  private static List<Proposal> withAndWithoutBlocks(Proposal alone, RuleContext context) {
    try {
      return Arrays.asList(
          context.shuffle.isJoin()
              ? JoinByHash.afterWatch(alone, context)
              : SortInReducers.afterPrecaution(alone, context),
          alone);
    } catch (Refused noBlocks) {
      return singletonList(alone);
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
            .flatMap(input -> input.programs().stream())
            .allMatch(program -> program.scan().isAnalyzed());
    return Optional.of(analyzed ? Advice.RAISE_THE_MAP_JOIN_SIZE : Advice.ANALYZE);
  }
}
