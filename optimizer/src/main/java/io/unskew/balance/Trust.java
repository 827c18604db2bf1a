package io.unskew.balance;

/** How far the picture of an input's keys can be believed, from the least to the most. */
public enum Trust {
  /** Only the number of rows is guessed. */
  NONE,
  /** Keys were named and not counted, or a sample had to leave out a part of the query. */
  GUESS,
  /** It may show a hot key, but cannot show that there is none. */
  PARTIAL,
  /** A fair sample. */
  FULL;

  Trust atMost(Trust other) {
    return compareTo(other) <= 0 ? this : other;
  }
}
