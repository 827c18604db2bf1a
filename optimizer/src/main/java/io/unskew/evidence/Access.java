package io.unskew.evidence;

/** What the query's user may learn about its tables. */
public enum Access {
  /** All that the query reads. */
  ALL_ROWS,
  /** An authorizer may have added row filters, so only rows that pass every filter count. */
  FILTERED_ROWS,
  /** The statement is an EXPLAIN of a query that the user may not run. */
  NONE;

  /** Whether figures may be drawn from rows, some of which the query may filter out. */
  public boolean allows(boolean extraRows) {
    return this == ALL_ROWS || (this == FILTERED_ROWS && !extraRows);
  }
}
