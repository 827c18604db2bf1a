package io.unskew.verdict;

import java.util.Optional;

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
  public final Optional<Diagnosis> diagnosis;

  /** A verdict has either this or a cure. */
  public final Optional<Refusal> refusal;

  public final Optional<Cure> cure;
  public final Optional<Advice> advice;

  /** Present after the job. */
  public final Optional<Load> measured;

  private Verdict(
      Subject subject,
      boolean large,
      Optional<Diagnosis> diagnosis,
      Optional<Refusal> refusal,
      Optional<Cure> cure,
      Optional<Advice> advice,
      Optional<Load> measured) {
    this.subject = subject;
    this.large = large;
    this.diagnosis = diagnosis;
    this.refusal = refusal;
    this.cure = cure;
    this.advice = advice;
    this.measured = measured;
  }

  public static Verdict refused(
      Subject subject, boolean large, Optional<Diagnosis> diagnosis, Refusal refusal) {
    return new Verdict(
        subject,
        large,
        diagnosis,
        Optional.of(refusal),
        Optional.empty(),
        Optional.empty(),
        Optional.empty());
  }

  public static Verdict treated(
      Subject subject, Diagnosis diagnosis, Cure cure, Optional<Advice> advice) {
    return new Verdict(
        subject,
        true,
        Optional.of(diagnosis),
        Optional.empty(),
        Optional.of(cure),
        advice,
        Optional.empty());
  }

  public Verdict withMeasured(Load load) {
    return new Verdict(subject, large, diagnosis, refusal, cure, advice, Optional.of(load));
  }

  public boolean isApplied() {
    return cure.isPresent() && cure.get().applied;
  }

  /** Under Hive's own plan, as expected before the job. */
  public Optional<Load> before() {
    return diagnosis.flatMap(found -> found.load);
  }

  /** With the remedy: as measured, if it ran. */
  public Optional<Load> after() {
    return isApplied() && measured.isPresent() ? measured : cure.map(chosen -> chosen.load);
  }

  /** In advise mode, what it would be. */
  public Outcome outcome() {
    if (refusal.isPresent()) {
      return refusal.get().leavesTheLoadUnknown() ? Outcome.UNKNOWN : Outcome.LEFT_ALONE;
    }
    Load before = before().get();
    Load after = after().get();
    if (before.basis == Basis.GUESSED || after.basis == Basis.GUESSED) {
      return Outcome.UNKNOWN;
    }
    if (after.imbalance() <= EVEN
        || (double) after.fullest * after.reducers <= EVEN * before.total) {
      return Outcome.CURED;
    }
    return after.fullest <= WORTHWHILE * before.fullest ? Outcome.HELPED : Outcome.UNKNOWN;
  }
}
