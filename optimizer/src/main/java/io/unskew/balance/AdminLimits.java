package io.unskew.balance;

/** The bounds within which shuffles are examined and changed. */
public final class AdminLimits {
  public static final long DEFAULT_MIN_ROWS = 1_000_000;

  public final long minRows;
  public final int maxHotKeys;
  public final long maxCopies;
  public final long maxBroadcastBytes;
  public final long maxSavedBytes;

  public final long maxHashTableBytes;

  /** LLAP daemons load no jar that a query ships. */
  public final boolean jarIsOnLlap;

  public AdminLimits(
      long minRows,
      int maxHotKeys,
      long maxCopies,
      long maxBroadcastBytes,
      long maxSavedBytes,
      long maxHashTableBytes,
      boolean jarIsOnLlap) {
    this.jarIsOnLlap = jarIsOnLlap;
    this.minRows = minRows;
    this.maxHotKeys = maxHotKeys;
    this.maxCopies = maxCopies;
    this.maxBroadcastBytes = maxBroadcastBytes;
    this.maxSavedBytes = maxSavedBytes;
    this.maxHashTableBytes = maxHashTableBytes;
  }

  /** Below 1 where {@code unskew.min.rows} is lowered for small tables. Assumed sizes follow it. */
  public double scale() {
    return Math.min(1, (double) minRows / DEFAULT_MIN_ROWS);
  }
}
