package io.unskew.remedy;

import io.unskew.decision.Skew;
import io.unskew.plan.ShuffleJoin;

/** One way to cure a skewed join. It is asked only about joins that the guards have let through. */
public interface Remedy {
  /** Its name in EXPLAIN and in {@code unskew.remedy}. */
  String name();

  /** Works out what it would do, and changes nothing. */
  Proposal propose(ShuffleJoin join, Skew skew) throws Unsuited;

  /** A remedy cannot serve a join. */
  final class Unsuited extends Exception {
    private static final long serialVersionUID = 1L;

    /** Takes a clause that a Hive user understands. */
    public Unsuited(String reason) {
      super(reason);
    }

    static void require(boolean condition, String otherwise) throws Unsuited {
      if (!condition) {
        throw new Unsuited(otherwise);
      }
    }
  }
}
