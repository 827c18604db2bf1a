package io.unskew.balance;

/** The bounds within which shuffles are examined and changed. */
public final class Limits {
  public final long minRows;
  public final int maxHotKeys;
  public final long maxCopies;
  public final long maxBroadcastBytes;

  /** 0 keeps Hive's merge join. */
  public final long maxHashTableBytes;

  /** LLAP daemons load no jar that a query ships. */
  public final boolean jarIsOnLlap;

  public Limits(
      long minRows,
      int maxHotKeys,
      long maxCopies,
      long maxBroadcastBytes,
      long maxHashTableBytes,
      boolean jarIsOnLlap) {
    this.jarIsOnLlap = jarIsOnLlap;
    this.minRows = minRows;
    this.maxHotKeys = maxHotKeys;
    this.maxCopies = maxCopies;
    this.maxBroadcastBytes = maxBroadcastBytes;
    this.maxHashTableBytes = maxHashTableBytes;
  }
}
