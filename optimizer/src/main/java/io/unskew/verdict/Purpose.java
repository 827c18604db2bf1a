package io.unskew.verdict;

/** What a shuffle's rows are brought together for. */
public enum Purpose {
  JOIN,
  /** Its rows were brought together when its tables were written. */
  SORT_MERGE_BUCKET_JOIN,
  WINDOW,
  AGGREGATION,
  WRITE,
  SORT
}
