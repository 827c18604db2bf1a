package io.unskew.verdict;

/** Where a figure comes from, from the weakest to the strongest. */
public enum Basis {
  /** From a hint, the plan, or a sample that had to leave out a part of the query. */
  GUESSED,
  /** From a sample or from statistics. */
  ESTIMATED,
  /** Counted by the tasks. */
  MEASURED
}
