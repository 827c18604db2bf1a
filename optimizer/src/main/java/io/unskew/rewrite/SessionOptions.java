package io.unskew.rewrite;

import io.unskew.verdict.Remedy;
import java.util.Optional;

/** What a user's settings say about the remedies. */
public final class SessionOptions {
  /** The one that {@code unskew.remedy} names. */
  final Optional<String> remedy;

  public final boolean splits;
  public final boolean splitsDistributeBy;

  public SessionOptions(Optional<String> remedy, boolean splits, boolean splitsDistributeBy) {
    this.remedy = remedy;
    this.splits = splits;
    this.splitsDistributeBy = splitsDistributeBy;
  }

  public boolean asksFor(Remedy one) {
    return remedy.equals(Optional.of(one.name));
  }
}
