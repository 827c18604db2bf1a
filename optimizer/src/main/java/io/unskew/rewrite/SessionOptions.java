package io.unskew.rewrite;

import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Rewrite;
import java.util.Map;
import java.util.Optional;

/** What the settings say about the remedies. */
public final class SessionOptions {
  public final boolean advisesOnly;
  public final boolean splitsDistributeBy;
  private final Optional<Rewrite> preferred;
  private final Map<Rewrite, String> switchedOff;

  /** {@code switchedOff} gives the name of the setting that does so. */
  public SessionOptions(
      boolean advisesOnly,
      boolean splitsDistributeBy,
      Optional<Rewrite> preferred,
      Map<Rewrite, String> switchedOff) {
    this.advisesOnly = advisesOnly;
    this.splitsDistributeBy = splitsDistributeBy;
    this.preferred = preferred;
    this.switchedOff = switchedOff;
  }

  /** Whether {@code unskew.remedy} names it, and it is not switched off. */
  public boolean asksFor(Rewrite remedy) {
    return preferred.equals(Optional.of(remedy)) && !switchedOff.containsKey(remedy);
  }

  public Optional<Reason> objectionTo(Rewrite rewrite) {
    return Optional.ofNullable(switchedOff.get(rewrite))
        .map(setting -> Reason.of(Refusal.SWITCHED_OFF).blaming(rewrite + ", by " + setting));
  }
}
