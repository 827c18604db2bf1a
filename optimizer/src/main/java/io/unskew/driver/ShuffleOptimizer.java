package io.unskew.driver;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.Collections.singletonMap;

import io.unskew.balance.KeyCensus;
import io.unskew.exec.Trait;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Shuffle;
import io.unskew.plan.UpstreamChanges;
import io.unskew.plan.Write;
import io.unskew.remedy.Pass;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.Finisher;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.lower.Lowering;
import io.unskew.rewrite.verify.Verifier;
import io.unskew.verdict.Advice;
import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Takes one shuffle from its plan to a verdict. */
public final class ShuffleOptimizer {
  /** Few enough rows for a map join at Hive's default size limit, unless they are very wide. */
  private static final int MAP_JOIN_ROWS = 60_000;

  /** Hears what happens beside the verdict. */
  public interface Listener {
    /** Hive's plan has been edited. If this throws, the edit is taken back. */
    void changed() throws IOException;

    /** A better plan met this fault, and the next best took its place. */
    void fellBack(Throwable fault);

    /** The plan has a further shuffle, whose turn comes next. */
    void added(Shuffle shuffle);
  }

  private final QueryContext query;
  private final Verifier verifier;
  private final Examiner examiner;
  private final boolean samplesWithoutARemedy;
  private final List<Pass> passes = Rules.passes(this::obstacleToCuring);
  private final Map<Shuffle, Optional<Reason>> obstaclesAhead = new HashMap<>();

  /**
   * A sample takes time, so a shuffle that no rule serves gets one only if a user asks for
   * verdicts.
   */
  public ShuffleOptimizer(QueryContext query, Examiner examiner, boolean samplesWithoutARemedy) {
    this.query = query;
    this.verifier = new Verifier(query);
    this.examiner = examiner;
    this.samplesWithoutARemedy = samplesWithoutARemedy;
  }

  /** What keeps a shuffle from being looked at any further. It reads no data. */
  public Optional<Reason> objection(Shuffle shuffle) {
    try {
      verifier.screen(shuffle);
    } catch (Refused refused) {
      return Optional.of(refused.reason);
    }
    return samplesWithoutARemedy || hasARemedy(shuffle)
        ? Optional.empty()
        : Optional.of(
            Rules.allFor(shuffle)
                .findFirst()
                .flatMap(rule -> query.options.objectionTo(rule.name()))
                .orElse(Reason.of(Refusal.NO_REMEDY)));
  }

  public boolean hasARemedy(Shuffle shuffle) {
    return Rules.allFor(shuffle)
        .anyMatch(rule -> !query.options.objectionTo(rule.name()).isPresent());
  }

  /** If it throws, the plan is as it was. */
  public Verdict optimize(Shuffle shuffle, Listener listener) throws HiveException, IOException {
    Subject subject = shuffle.subject();
    Optional<Reason> objection = objection(shuffle);
    if (objection.isPresent()) {
      return Verdict.refused(
          subject,
          examiner.looksLarge(shuffle),
          Optional.empty(),
          objection.get().under(query.conf::get));
    }
    Findings findings = examiner.examine(shuffle);
    if (!findings.skew().isPresent()) {
      return refused(shuffle, findings, findings.refusal().get());
    }
    RuleContext context =
        new RuleContext(shuffle, findings.skew().get(), query, findings.leaveDoubt());
    List<Rule> cures = Rules.curesFor(shuffle);
    Optional<Rule> precaution = Rules.precautionFor(shuffle);
    boolean askedFor =
        findings.isLarge()
            && precaution.filter(rule -> query.options.asksFor(rule.name())).isPresent();
    Reason reason =
        findings
            .refusal()
            .orElse(Reason.of(precaution.isPresent() ? Refusal.DECIDED_LATER : Refusal.NO_REMEDY));
    Map<Rewrite, Reason> otherReasons = emptyMap();
    if (!findings.refusal().isPresent() && !cures.isEmpty() && !askedFor) {
      PlanCandidates candidates = new PlanCandidates(context, passes).addCures(cures);
      if (!candidates.obstacle().isPresent()) {
        Optional<Advice> advice = mapJoinAdvice(shuffle, context.skew.census());
        return carryOut(
            candidates,
            listener,
            plan ->
                Verdict.treated(
                    subject,
                    findings.diagnosis(),
                    plan.estimate.asCure(plan.remedy(), plan.skew, findings.basis()),
                    advice));
      }
      reason = candidates.obstacle().get();
      otherReasons = candidates.besideTheObstacle();
    }
    Verdict uncured = refused(shuffle, findings, reason).passingOver(otherReasons);

    boolean isLeftToTheJob = reason.refusal == Refusal.DECIDED_LATER;
    // Splitting a skewed write needs nothing of its rows' values or determinism, which a cure may.
    boolean maySucceed = shuffle.consumer() instanceof Write && !findings.refusal().isPresent();
    if (!precaution.isPresent()
        || !(context.isDoubtful || askedFor || isLeftToTheJob || maySucceed)) {
      return uncured;
    }
    PlanCandidates candidates = new PlanCandidates(context, passes).addPrecaution(precaution.get());
    if (!candidates.obstacle().isPresent()) {
      return carryOut(candidates, listener, plan -> uncured);
    }
    return isLeftToTheJob
        ? refused(shuffle, findings, candidates.obstacle().get())
        : uncured.passingOver(singletonMap(precaution.get().name(), candidates.obstacle().get()));
  }

  private Verdict refused(Shuffle shuffle, Findings findings, Reason reason) {
    // The figures of a shuffle that is aggregated first are of the rows before that.
    boolean overstates =
        reason.refusal == Refusal.AGGREGATED_FIRST
            || (reason.refusal == Refusal.SWITCHED_OFF && shuffle.consumer().isAggregatedFirst());
    return Verdict.refused(
        shuffle.subject(),
        findings.isLarge(),
        Optional.of(findings.diagnosis()).filter(unused -> !overstates),
        reason.under(query.conf::get));
  }

  /** Takes the best plan that meets no fault. If all do, it throws the first fault. */
  private Verdict carryOut(
      PlanCandidates candidates, Listener listener, Function<ShufflePlan, Verdict> verdictOn)
      throws HiveException {
    boolean applies = !query.options.advisesOnly;
    List<Throwable> faults = new ArrayList<>();
    for (ShufflePlan plan : candidates.bestFirst()) {
      Verdict verdict =
          verdictOn
              .apply(plan)
              .with(PlanSummary.of(plan, applies))
              .passingOver(candidates.passedOverFor(plan));
      Optional<Shuffle> added;
      try {
        Lowering lowering = new Lowering(plan, query);
        added = applies ? lowering.apply(listener::changed) : lowering.rehearse();
      } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
        faults.add(fault);
        continue;
      }
      noteForLaterShuffles(plan);
      added.ifPresent(listener::added);
      faults.stream().findFirst().ifPresent(listener::fellBack);
      return verdict;
    }
    throw new HiveException(faults.get(0));
  }

  private static void noteForLaterShuffles(ShufflePlan plan) {
    UpstreamChanges changes = plan.shuffle.upstream();
    plan.finisher()
        .filter(last -> last.kind == Finisher.Kind.DETERMINISTIC_TOTALS)
        .ifPresent(last -> changes.noteDeterministic(last.parent));
    if (plan.has(Trait.DIVERTS_ROWS) && !plan.addedShuffle().isPresent()) {
      changes.noteCopied(plan.shuffle.node().work());
    }
  }

  private Optional<Reason> obstacleToCuring(Shuffle join, AddedShuffle window)
      throws HiveException, IOException {
    if (!obstaclesAhead.containsKey(join)) {
      obstaclesAhead.put(join, obstacleToCuring(Lowering.preview(join, window).get()));
    }
    return obstaclesAhead.get(join);
  }

  private Optional<Reason> obstacleToCuring(Shuffle shuffle) throws HiveException, IOException {
    Optional<Reason> objection = objection(shuffle);
    if (objection.isPresent()) {
      return objection;
    }
    Findings findings = examiner.examine(shuffle);
    if (findings.refusal().isPresent()) {
      return Optional.of(Reason.of(Refusal.GROUPING_FOLLOWS));
    }
    RuleContext context =
        new RuleContext(shuffle, findings.skew().get(), query, findings.leaveDoubt());
    return new PlanCandidates(context, emptyList()).addCures(Rules.curesFor(shuffle)).obstacle();
  }

  private Optional<Advice> mapJoinAdvice(Shuffle shuffle, KeyCensus census) {
    int largest = census.largestInput();
    if (!shuffle.consumer().maySpread(largest)
        || census.rows() - census.rows(largest) >= MAP_JOIN_ROWS) {
      return Optional.empty();
    }
    if (!HiveSettings.convertsToMapJoins(query.conf)) {
      return Optional.of(Advice.ALLOW_MAP_JOINS);
    }
    boolean analyzed =
        shuffle.inputs().stream()
            .filter(input -> input.position() != largest)
            .flatMap(input -> input.programs().stream())
            .allMatch(program -> program.scan().isAnalyzed());
    return Optional.of(analyzed ? Advice.RAISE_THE_MAP_JOIN_SIZE : Advice.ANALYZE);
  }
}
