package io.unskew.balance;

/** The arithmetic that the planner and the tasks must agree on. */
public final class Hashes {
  private Hashes() {}

  /** The reducer that Hive's partitioner picks for a key's hash. */
  public static int reducerOf(int hash, int reducers) {
    return (hash & Integer.MAX_VALUE) % reducers;
  }

  /** Breaks up hashes that come in steps, which would crowd a few reducers. */
  public static int mix(int hash) {
    long mixed = hash * 0x9E3779B97F4A7C15L;
    mixed = (mixed ^ (mixed >>> 32)) * 0xD6E8FEB86659FD93L;
    return (int) (mixed >>> 32);
  }
}
