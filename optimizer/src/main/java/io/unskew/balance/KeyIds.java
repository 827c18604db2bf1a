package io.unskew.balance;

import java.util.OptionalInt;

/**
 * A key as the planner knows it: the hash that Hive gives it, and what else routing it needs, in
 * one long.
 */
public final class KeyIds {
  private static final long CANNOT_MATCH = 1L << 32;
  private static final long MUST_STAY = 1L << 33;

  /** With this flag the other high bits are a hash, and no flags. */
  private static final long HAS_TWIN = Long.MIN_VALUE;

  private KeyIds() {}

  public static long of(int hash) {
    return Integer.toUnsignedLong(hash);
  }

  /** For a key with a NULL in a column that is not null-safe. */
  public static long thatCannotMatch(int hash) {
    return of(hash) | CANNOT_MATCH;
  }

  /** For a key with one 0.0, and the hash that it would have with -0.0. */
  public static long withTwin(int hash, int twinHash) {
    return of(hash) | (long) twinHash << Integer.SIZE | HAS_TWIN;
  }

  /** Without its sign, on which no reducer depends. */
  public static OptionalInt twinHash(long id) {
    return id < 0
        ? OptionalInt.of((int) (id >>> Integer.SIZE) & Integer.MAX_VALUE)
        : OptionalInt.empty();
  }

  /** For any other key with a floating-point zero or NaN, whose equals may have other hashes. */
  public static long thatMustStay(int hash) {
    return of(hash) | MUST_STAY;
  }

  public static int hash(long id) {
    return (int) id;
  }

  public static boolean canMatch(long id) {
    return id < 0 || (id & CANNOT_MATCH) == 0;
  }

  public static boolean mustStay(long id) {
    return id >= 0 && (id & MUST_STAY) != 0;
  }
}
