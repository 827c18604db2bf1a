package io.unskew.verdict;

/** Ends a check or a rule with its {@link Reason}. */
public final class Refused extends Exception {
  private static final long serialVersionUID = 1L;

  public final transient Reason reason;

  public Refused(Reason reason) {
    super(reason.text(), null, false, false);
    this.reason = reason;
  }

  public Refused(Refusal refusal) {
    this(Reason.of(refusal));
  }

  public Refused(Refusal refusal, String culprit) {
    this(Reason.of(refusal).blaming(culprit));
  }
}
