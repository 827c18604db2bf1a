package io.unskew.verdict;

/** What became of a shuffle. */
public enum Outcome {
  /** It was skewed, and its fullest reducer is now near a fair share. */
  CURED,
  /** Its fullest reducer gets clearly fewer rows, but still well over a fair share. */
  HELPED,
  /** Its plan was changed as a precaution, but no rows were moved to even it out. */
  CHANGED,

  /** It keeps Hive's plan, for a known reason. */
  LEFT_ALONE,
  /** The evidence is too thin to tell. A remedy may have been applied on a guess. */
  UNKNOWN
}
