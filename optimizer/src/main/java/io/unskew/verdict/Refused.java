package io.unskew.verdict;

/** Ends a guard or a rule with its {@link Refusal}. */
public final class Refused extends Exception {
  private static final long serialVersionUID = 1L;

  public final Refusal refusal;

  public Refused(Refusal refusal) {
    super(refusal.name(), null, false, false);
    this.refusal = refusal;
  }
}
