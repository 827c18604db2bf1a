package io.unskew.driver;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.LoadEstimate;
import io.unskew.remedy.Pass;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.verify.Verifier;
import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** The verified plans for one shuffle: each rule's, with and without each pass. */
final class PlanCandidates {
  /**
   * A cheaper plan wins only if its fullest reducer is within this multiple of the best, or is even
   * enough.
   */
  private static final double AS_EVEN = 1.05;

  private final RuleContext context;
  private final List<Pass> passes;
  private final Verifier verifier;
  private final List<ShufflePlan> plans = new ArrayList<>();
  private final Map<Rewrite, Reason> refusedRules = new LinkedHashMap<>();

  /** By the rewrites of a plan, why it lacks a pass that applies to it. */
  private final Map<List<Rewrite>, Map<Rewrite, Reason>> missingPasses = new HashMap<>();

  PlanCandidates(RuleContext context, List<Pass> passes) {
    this.context = context;
    this.passes = passes;
    this.verifier = new Verifier(context.query);
  }

  PlanCandidates addCures(List<Rule> rules) throws HiveException, IOException {
    for (Rule rule : rules) {
      add(rule, UnaryOperator.identity());
    }
    return this;
  }

  PlanCandidates addPrecaution(Rule rule) throws HiveException, IOException {
    add(rule, ShufflePlan::asAPrecaution);
    return this;
  }

  private void add(Rule rule, UnaryOperator<ShufflePlan> role) throws HiveException, IOException {
    ShufflePlan plan;
    try {
      checkSwitch(rule.name());
      plan = role.apply(rule.propose(context)).by(rule.name());
      for (Pass pass : passes) {
        plan = pass.isRequired() && pass.appliesTo(plan, context) ? apply(pass, plan) : plan;
      }
      verifier.verify(plan);
      rule.checkWorth(plan, context);
    } catch (Refused refused) {
      refusedRules.put(rule.name(), refused.reason);
      return;
    }
    addVariants(plan, 0, new LinkedHashMap<>());
  }

  /** A plan without a pass that it could have is there in case the better one meets a fault. */
  private void addVariants(ShufflePlan plan, int place, Map<Rewrite, Reason> missing)
      throws HiveException, IOException {
    if (place == passes.size()) {
      plans.add(plan);
      missingPasses.put(plan.rewrites(), missing);
      return;
    }
    Pass pass = passes.get(place);
    Map<Rewrite, Reason> without = new LinkedHashMap<>(missing);
    if (!pass.isRequired() && pass.appliesTo(plan, context)) {
      try {
        ShufflePlan with = apply(pass, plan);
        verifier.verify(with);
        addVariants(with, place + 1, missing);
        without.put(pass.name(), Reason.of(Refusal.FAULT));
      } catch (Refused refused) {
        without.put(pass.name(), refused.reason);
      }
    }
    addVariants(plan, place + 1, without);
  }

  private ShufflePlan apply(Pass pass, ShufflePlan plan)
      throws Refused, HiveException, IOException {
    checkSwitch(pass.name());
    return pass.apply(plan, context).by(pass.name());
  }

  private void checkSwitch(Rewrite rewrite) throws Refused {
    Optional<Reason> objection = context.query.options.objectionTo(rewrite);
    if (objection.isPresent()) {
      throw new Refused(objection.get());
    }
  }

  /** The first rule's reason, if none has a plan. */
  Optional<Reason> obstacle() {
    return plans.isEmpty()
        ? refusedRules.values().stream()
            .min(Comparator.comparing(reason -> reason.refusal == Refusal.NOT_NEEDED))
        : Optional.empty();
  }

  /**
   * If a rule was switched off, the obstacle may not be the whole cause. These are then the other
   * rules' reasons.
   */
  Map<Rewrite, Reason> besideTheObstacle() {
    Map<Rewrite, Reason> others = new LinkedHashMap<>(refusedRules);
    boolean allWereTried =
        others.values().stream().noneMatch(reason -> reason.refusal == Refusal.SWITCHED_OFF);
    others
        .values()
        .removeIf(
            reason ->
                allWereTried
                    || reason.refusal == Refusal.NOT_NEEDED
                    || obstacle().equals(Optional.of(reason)));
    return others;
  }

  List<ShufflePlan> bestFirst() {
    return plans.stream()
        .sorted(
            Comparator.<ShufflePlan, Boolean>comparing(plan -> !isAskedFor(plan))
                .thenComparing(this::isUneven)
                .thenComparingDouble(ShufflePlan::cost))
        .collect(toList());
  }

  private boolean isAskedFor(ShufflePlan plan) {
    return context.query.options.asksFor(plan.remedy());
  }

  private boolean isUneven(ShufflePlan plan) {
    LoadEstimate loads = plan.estimate.loads;
    return !loads.areEvenEnough()
        && plans.stream()
            .anyMatch(other -> loads.fullest() > AS_EVEN * other.estimate.loads.fullest());
  }

  /**
   * Why each other rule and pass was not taken. The plans that are better than the chosen one have
   * met a fault.
   */
  Map<Rewrite, Reason> passedOverFor(ShufflePlan chosen) {
    Map<Rewrite, Reason> reasons = new LinkedHashMap<>(refusedRules);
    reasons.values().removeIf(reason -> reason.refusal == Refusal.NOT_NEEDED);
    List<ShufflePlan> sorted = bestFirst();
    for (ShufflePlan other : sorted) {
      Refusal why =
          sorted.indexOf(other) < sorted.indexOf(chosen)
              ? Refusal.FAULT
              : isAskedFor(chosen)
                  ? Refusal.NOT_ASKED_FOR
                  : isUneven(other) ? Refusal.LESS_EVEN : Refusal.COSTS_MORE;
      reasons.putIfAbsent(other.remedy(), Reason.of(why));
    }
    reasons.remove(chosen.remedy());
    reasons.putAll(requireNonNull(missingPasses.get(chosen.rewrites())));
    return reasons;
  }
}
