package io.unskew.evidence;

/** A key as the planner knows it: the hash that Hive gives it, and two flags, in one long. */
public final class KeyIds {
  private static final long CANNOT_MATCH = 1L << 32;
  private static final long MUST_STAY = 1L << 33;

  private KeyIds() {}

  public static long of(int hash) {
    return Integer.toUnsignedLong(hash);
  }

  /** For a key with a NULL in a column that is not null-safe. */
  public static long thatCannotMatch(int hash) {
    return of(hash) | CANNOT_MATCH;
  }

  /** For a key with a floating-point zero or NaN, whose equals may have other hashes. */
  public static long thatMustStay(int hash) {
    return of(hash) | MUST_STAY;
  }

  public static int hash(long id) {
    return (int) id;
  }

  public static boolean canMatch(long id) {
    return (id & CANNOT_MATCH) == 0;
  }

  public static boolean mustStay(long id) {
    return (id & MUST_STAY) != 0;
  }
}
