package io.unskew.verdict;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** What became of one shuffle, and why. It is immutable, and holds no key value. */
public final class Verdict {
  /** A fullest reducer within this multiple of a fair share is no straggler. */
  public static final double EVEN = 1.3;

  /** A remedy must shrink the fullest reducer to this part of what it was. */
  public static final double WORTHWHILE = 0.9;

  public final Subject subject;

  /** Whether the shuffle is large enough for a user to care what became of it. */
  public final boolean large;

  /** Empty if no evidence was gathered. */
  public final Optional<SkewDiagnosis> diagnosis;

  /** A verdict has either this or a cure. */
  public final Optional<Reason> refusal;

  public final Optional<Cure> cure;
  public final Optional<Advice> advice;

  /** Empty if the plan stays Hive's own. A precaution can change it without a cure. */
  public final Optional<Changes> changes;

  /** The remedies and passes that were considered and not taken. */
  public final Map<Rewrite, Reason> passedOver;

  /** Present after the job. */
  public final Optional<Load> measured;

  /** Present after the job, if the shuffle was watched. */
  public final Optional<Split> split;

  private static final class Parts {
    final Subject subject;
    boolean large = true;
    Optional<SkewDiagnosis> diagnosis = Optional.empty();
    Optional<Reason> refusal = Optional.empty();
    Optional<Cure> cure = Optional.empty();
    Optional<Advice> advice = Optional.empty();
    Optional<Changes> changes = Optional.empty();
    Map<Rewrite, Reason> passedOver = emptyMap();
    Optional<Load> measured = Optional.empty();
    Optional<Split> split = Optional.empty();

    Parts(Subject subject) {
      this.subject = subject;
    }
  }

  private Verdict(Parts parts) {
    subject = parts.subject;
    large = parts.large;
    diagnosis = parts.diagnosis;
    refusal = parts.refusal;
    cure = parts.cure;
    advice = parts.advice;
    changes = parts.changes;
    passedOver = parts.passedOver;
    measured = parts.measured;
    split = parts.split;
  }

  private Parts parts() {
    Parts parts = new Parts(subject);
    parts.large = large;
    parts.diagnosis = diagnosis;
    parts.refusal = refusal;
    parts.cure = cure;
    parts.advice = advice;
    parts.changes = changes;
    parts.passedOver = passedOver;
    parts.measured = measured;
    parts.split = split;
    return parts;
  }

  public static Verdict refused(
      Subject subject, boolean large, Optional<SkewDiagnosis> diagnosis, Reason refusal) {
    Parts parts = new Parts(subject);
    parts.large = large;
    parts.diagnosis = diagnosis;
    parts.refusal = Optional.of(refusal);
    return new Verdict(parts);
  }

  public static Verdict treated(
      Subject subject, SkewDiagnosis diagnosis, Cure cure, Optional<Advice> advice) {
    Parts parts = new Parts(subject);
    parts.diagnosis = Optional.of(diagnosis);
    parts.cure = Optional.of(cure);
    parts.advice = advice;
    return new Verdict(parts);
  }

  public Verdict with(Changes made) {
    Parts parts = parts();
    parts.changes = Optional.of(made);
    return new Verdict(parts);
  }

  public Verdict passingOver(Map<Rewrite, Reason> others) {
    Parts parts = parts();
    Map<Rewrite, Reason> all = new LinkedHashMap<>(passedOver);
    all.putAll(others);
    parts.passedOver = Collections.unmodifiableMap(all);
    return new Verdict(parts);
  }

  public Verdict withMeasured(Load load) {
    Parts parts = parts();
    parts.measured = Optional.of(load);
    return new Verdict(parts);
  }

  /** What the application master did takes the place of what could not be known before the job. */
  public Verdict withMeasured(Load load, Split found) {
    Parts parts = withMeasured(load).parts();
    parts.split = Optional.of(found);
    if (!found.refusal.isPresent()) {
      parts.refusal = Optional.empty();
      parts.cure = Optional.of(new Cure(Rewrite.SPLIT, load, 0, Optional.empty()));
      parts.diagnosis =
          Optional.of(
              new SkewDiagnosis(
                  diagnosis.map(known -> known.evidence).orElse(emptyList()),
                  Optional.of(found.before),
                  emptyList()));
    } else if (!cure.isPresent()) {
      boolean misled = found.refusal.get() == Refusal.EVEN && load.imbalance() > EVEN;
      parts.refusal = Optional.of(Reason.of(misled ? Refusal.LOOKED_EVEN : found.refusal.get()));
    }
    return new Verdict(parts);
  }

  public boolean isRefusedFor(Refusal cause) {
    return refusal.filter(reason -> reason.refusal == cause).isPresent();
  }

  public boolean isWatched() {
    return isApplied() && changes.get().precaution.equals(Optional.of(Rewrite.SPLIT));
  }

  /** Whether the plan that runs is not Hive's own. */
  public boolean isApplied() {
    return changes.isPresent() && changes.get().applied;
  }

  /** Whether only the mode kept the plan from being changed. */
  public boolean isAdvised() {
    return changes.isPresent() && !changes.get().applied;
  }

  /** A split raises it only once it knows that it must. */
  public OptionalInt partitionLimit() {
    return split
        .map(found -> found.partitionLimit)
        .filter(OptionalInt::isPresent)
        .orElse(changes.map(made -> made.partitionLimit).orElse(OptionalInt.empty()));
  }

  /** Under Hive's own plan, as expected before the job. */
  public Optional<Load> before() {
    return diagnosis.flatMap(found -> found.load);
  }

  /** With the remedy: as measured, if it ran. */
  public Optional<Load> after() {
    return cure.isPresent() && isApplied() && measured.isPresent()
        ? measured
        : cure.map(chosen -> chosen.load);
  }

  /** In advise mode, what it would be. */
  public Outcome outcome() {
    if (refusal.isPresent()) {
      return refusal.get().refusal.leavesTheLoadUnknown()
          ? Outcome.UNKNOWN
          : changes.isPresent() ? Outcome.CHANGED : Outcome.LEFT_ALONE;
    }
    Load before = before().get();
    Load after = after().get();
    if (before.basis == Basis.GUESSED || after.basis == Basis.GUESSED) {
      return Outcome.UNKNOWN;
    }
    // Copies raise the mean, so an even ratio alone proves nothing.
    boolean shrank = after.fullest < before.fullest || wasSplit();
    if ((shrank && after.imbalance() <= EVEN)
        || (double) after.fullest * after.reducers <= EVEN * before.total) {
      return Outcome.CURED;
    }
    return after.fullest <= WORTHWHILE * before.fullest ? Outcome.HELPED : Outcome.UNKNOWN;
  }

  public boolean wasSplit() {
    return split.filter(found -> !found.refusal.isPresent()).isPresent();
  }
}
