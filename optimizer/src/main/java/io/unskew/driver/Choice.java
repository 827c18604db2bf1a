package io.unskew.driver;

import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.unskew.balance.LoadEstimate;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.RuleContext;
import io.unskew.pass.JoinByHash;
import io.unskew.remedy.Proposal;
import io.unskew.remedy.Rule;
import io.unskew.pass.SortInReducers;
import io.unskew.remedy.split.SplitAtRunTime;
import io.unskew.verdict.Advice;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Cure;
import io.unskew.verdict.Precaution;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import io.unskew.verdict.Subject;
import io.unskew.verdict.Verdict;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Costs every rule's proposal, with and without rows in blocks, and applies the best that works.
 */
public final class Choice {
  /**
   * A cheaper proposal wins only if its fullest reducer is within this multiple of the best, or is
   * even enough.
   */
  private static final double AS_EVEN = 1.05;

  /** Stands between a change that is ready and the plan. */
  public interface Gate {
    /** False if the plan must stay as it is. */
    boolean isOpen();

    /** Comes before a change is applied. */
    void pass() throws IOException;

    /** A better change met this fault, and the next best took its place. */
    void fellBack(Throwable fault);

    /** The change has made a further shuffle, whose turn comes next. */
    void added(Shuffle shuffle);
  }

  private static final class Candidate {
    final Remedy remedy;
    final Proposal proposal;
    final Optional<Refusal> noHashJoin;
    final Optional<Refusal> notWatched;

    Candidate(
        Remedy remedy,
        Proposal proposal,
        Optional<Refusal> noHashJoin,
        Optional<Refusal> notWatched) {
      this.notWatched = notWatched;
      this.remedy = remedy;
      this.proposal = proposal;
      this.noHashJoin = noHashJoin;
    }
  }

  private final RuleContext context;
  private final List<Candidate> candidates = new ArrayList<>();
  private final Map<String, Refusal> passedOver = new LinkedHashMap<>();

  Choice(RuleContext context, List<Rule> rules) {
    this.context = context;
    for (Rule rule : rules) {
      try {
        add(rule.remedy(), rule.propose(context));
      } catch (Refused refused) {
        passedOver.put(rule.remedy().name, refused.refusal);
      }
    }
    Set<Candidate> uneven = candidates.stream().filter(this::isUneven).collect(toSet());
    candidates.sort(
        Comparator.<Candidate, Boolean>comparing(candidate -> !isAskedFor(candidate))
            .thenComparing(uneven::contains)
            .thenComparingDouble(candidate -> candidate.proposal.cost()));
  }

  private void add(Remedy remedy, Proposal alone) {
    Proposal proposal = alone;
    Optional<Refusal> notWatched = Optional.empty();
    try {
      proposal = wantsWatching() ? SplitAtRunTime.after(alone, context) : alone;
    } catch (Refused refused) {
      notWatched = Optional.of(refused.refusal);
    }
    // Without a refusal the blocks are cheaper, so only a fault leads to the plain proposal.
    Optional<Refusal> noHashJoin = Optional.of(Refusal.FAULT);
    try {
      Proposal inBlocks =
          context.shuffle.isJoin() ? JoinByHash.after(proposal, context) : SortInReducers.after(proposal, context);
      candidates.add(new Candidate(remedy, inBlocks, Optional.empty(), notWatched));
    } catch (Refused refused) {
      noHashJoin = Optional.of(refused.refusal);
    }
    candidates.add(new Candidate(remedy, proposal, noHashJoin, notWatched));
    if (wantsWatching() && !notWatched.isPresent()) {
      candidates.add(new Candidate(remedy, alone, noHashJoin, Optional.of(Refusal.FAULT)));
    }
  }

  private boolean wantsWatching() {
    return context.isDoubtful && context.shuffle.isJoin();
  }

  private boolean isAskedFor(Candidate candidate) {
    return context.wishes.asksFor(candidate.remedy);
  }

  private boolean isUneven(Candidate candidate) {
    LoadEstimate loads = candidate.proposal.loads;
    return !loads.areEvenEnough()
        && candidates.stream()
            .anyMatch(other -> loads.fullest() > AS_EVEN * other.proposal.loads.fullest());
  }

  /** Throws the first rule's refusal if none has a proposal. */
  void checkThatOneServes() throws Refused {
    if (candidates.isEmpty()) {
      throw new Refused(passedOver.values().iterator().next());
    }
  }

  /** If all candidates fail, it throws the first fault. */
  Verdict applyTheBest(Subject subject, Findings findings, Optional<Advice> advice, Gate gate)
      throws Refused, HiveException {
    checkThatOneServes();
    FirstThatWorks first =
        FirstThatWorks.apply(
            candidates.stream().map(each -> each.proposal).collect(toList()),
            context.shuffle.stage(),
            gate);
    candidates
        .subList(0, first.place)
        .forEach(failed -> passedOver.put(failed.remedy.name, Refusal.FAULT));
    return verdictOn(candidates.get(first.place), first.applied, subject, findings, advice);
  }

  /** For proposals whose edits cannot be rehearsed, since they need a change that was not made. */
  Verdict adviseTheBest(Subject subject, Findings findings, Optional<Advice> advice)
      throws Refused {
    checkThatOneServes();
    return verdictOn(candidates.get(0), false, subject, findings, advice);
  }

  private Verdict verdictOn(
      Candidate chosen,
      boolean applied,
      Subject subject,
      Findings findings,
      Optional<Advice> advice) {
    Verdict verdict =
        Verdict.treated(
            subject, findings.diagnosis(), cure(chosen, applied, findings.basis()), advice);
    return wantsWatching()
        ? verdict.with(
            new Precaution(
                Remedy.SPLIT, applied && !chosen.notWatched.isPresent(), chosen.notWatched))
        : verdict;
  }

  private Cure cure(Candidate chosen, boolean applied, Basis basis) {
    for (Candidate other : candidates) {
      passedOver.putIfAbsent(
          other.remedy.name,
          isAskedFor(chosen)
              ? Refusal.NOT_ASKED_FOR
              : isUneven(other) ? Refusal.LESS_EVEN : Refusal.COSTS_MORE);
    }
    passedOver.remove(chosen.remedy.name);
    passedOver.values().remove(Refusal.NOT_NEEDED);
    Proposal proposal = chosen.proposal;
    return new Cure(
        chosen.remedy,
        applied,
        proposal.loads.figures(proposal.caveats.loadsDependOnTasks ? Basis.GUESSED : basis),
        (int) proposal.keys.stream().filter(key -> !context.skew.isHot(key)).count(),
        passedOver,
        chosen.noHashJoin,
        proposal.caveats);
  }
}
