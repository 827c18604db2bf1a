package io.unskew.verdict;

import java.util.Optional;

/** Why there is no sample. */
public final class Gap {
  public final Reason cause;

  /** Present if the cause lies in a table, joined earlier, from which the key comes. */
  public final Optional<String> joinedTable;

  public Gap(Reason cause, Optional<String> joinedTable) {
    this.cause = cause;
    this.joinedTable = joinedTable;
  }

  public static Gap of(Refusal cause) {
    return new Gap(Reason.of(cause), Optional.empty());
  }

  public Gap blaming(String name) {
    return new Gap(cause.blaming(name), joinedTable);
  }
}
