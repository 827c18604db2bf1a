package io.unskew.verdict;

import java.util.Optional;

/**
 * A remedy that needs no evidence, since it acts only on the skew that it meets while the job runs.
 */
public final class Precaution {
  public final Remedy remedy;

  /** False in advise mode, and if it was refused. */
  public final boolean applied;

  public final Optional<Refusal> refusal;

  public Precaution(Remedy remedy, boolean applied, Optional<Refusal> refusal) {
    this.remedy = remedy;
    this.applied = applied;
    this.refusal = refusal;
  }
}
