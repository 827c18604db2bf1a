package io.unskew.remedy.ranges.task;

/** How the rows of a window that have the same key are sorted. */
public enum Ties {
  /** As Tez leaves them. */
  ANY_WAY,
  /** Alike in every reducer and attempt, in whatever order a task makes its rows. */
  BY_VALUE,
  /**
   * Neighbours stay together, and compress. Attempts agree if they make their rows in the same
   * order.
   */
  BY_ARRIVAL
}
