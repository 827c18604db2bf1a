package io.unskew;

import static java.util.stream.Collectors.toSet;

import io.unskew.balance.Loads;
import io.unskew.edit.Change;
import io.unskew.rule.Case;
import io.unskew.rule.JoinByHash;
import io.unskew.rule.Proposal;
import io.unskew.rule.Rule;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Cure;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Costs every rule's proposal, with and without a hash join, and applies the best that works. */
public final class Choice {
  /** A cheaper proposal wins only if its fullest reducer is within this multiple of the best. */
  private static final double AS_EVEN = 1.05;

  /** Or if it is within this multiple of the mean. */
  private static final double EVEN_ENOUGH = 1.1;

  /** Stands between a change that is ready and the plan. */
  public interface Gate {
    /** False to leave the plan as it is. */
    boolean open() throws IOException;

    /** A better change met this fault, and the next best took its place. */
    void fellBack(Throwable fault);
  }

  private static final class Candidate {
    final Remedy remedy;
    final Proposal proposal;
    final Optional<Refusal> noHashJoin;

    Candidate(Remedy remedy, Proposal proposal, Optional<Refusal> noHashJoin) {
      this.remedy = remedy;
      this.proposal = proposal;
      this.noHashJoin = noHashJoin;
    }
  }

  private final Case at;
  private final List<Candidate> candidates = new ArrayList<>();
  private final Map<String, Refusal> passedOver = new LinkedHashMap<>();

  Choice(Case at, List<Rule> rules) {
    this.at = at;
    for (Rule rule : rules) {
      try {
        add(rule.remedy(), rule.propose(at));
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

  private void add(Remedy remedy, Proposal proposal) {
    // Without a refusal the hash join is cheaper, so only a fault leads to the plain proposal.
    Refusal noHashJoin = Refusal.FAULT;
    try {
      candidates.add(new Candidate(remedy, JoinByHash.after(proposal, at), Optional.empty()));
    } catch (Refused refused) {
      noHashJoin = refused.refusal;
    }
    candidates.add(new Candidate(remedy, proposal, Optional.of(noHashJoin)));
  }

  private boolean isAskedFor(Candidate candidate) {
    return at.askedFor.equals(Optional.of(candidate.remedy.name));
  }

  private boolean isUneven(Candidate candidate) {
    Loads loads = candidate.proposal.loads;
    return loads.imbalance() > EVEN_ENOUGH
        && candidates.stream()
            .anyMatch(other -> loads.fullest() > AS_EVEN * other.proposal.loads.fullest());
  }

  /**
   * {@code basis} is that of the loads before. If all candidates fail, it throws the first fault.
   */
  Cure applyTheBest(Basis basis, Gate gate) throws Refused, HiveException {
    if (candidates.isEmpty()) {
      throw new Refused(passedOver.values().iterator().next());
    }
    List<Throwable> faults = new ArrayList<>();
    for (Candidate candidate : candidates) {
      boolean applied;
      try {
        applied = apply(candidate, gate);
      } catch (HiveException | IOException | RuntimeException | LinkageError fault) {
        faults.add(fault);
        passedOver.put(candidate.remedy.name, Refusal.FAULT);
        continue;
      }
      faults.stream().findFirst().ifPresent(gate::fellBack);
      return cure(candidate, applied, basis);
    }
    throw new HiveException(faults.get(0));
  }

  private boolean apply(Candidate candidate, Gate gate) throws HiveException, IOException {
    Change change = new Change(at.shuffle.stage(), candidate.proposal.edits.make());
    change.rehearse();
    if (!gate.open()) {
      return false;
    }
    change.apply();
    return true;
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
    Proposal proposal = chosen.proposal;
    return new Cure(
        chosen.remedy,
        applied,
        proposal.loads.figures(proposal.caveats.loadsDependOnTasks ? Basis.GUESSED : basis),
        (int) proposal.keys.stream().filter(key -> !at.skew.isHot(key)).count(),
        passedOver,
        chosen.noHashJoin,
        proposal.caveats);
  }
}
