package io.unskew.balance;

/** What a salt may do to one join. */
public final class SaltConstraints {
  /** For each input, whether a key's rows may be divided. */
  final boolean[] spreadable;

  final boolean mayRehash;
  final long maxCopies;

  /** Above 0 where each part of a key becomes files of its own, which should be few and large. */
  final double leastPartRows;

  public SaltConstraints(
      boolean[] spreadable, boolean mayRehash, long maxCopies, double leastPartRows) {
    this.spreadable = spreadable;
    this.mayRehash = mayRehash;
    this.maxCopies = maxCopies;
    this.leastPartRows = leastPartRows;
  }
}
