package io.unskew.hive;

/**
 * The plans in which a version of Hive itself gives wrong results, so that a change would give
 * other ones. {@code HiveFaultsIT} shows on each version that stock Hive still has them.
 */
public enum HiveFault {
  /**
   * Of an outer join with a condition on one side alone. Which rows are lost depends on those that
   * share a reducer.
   */
  OUTER_JOIN_LOSES_ROWS(3),

  /**
   * The rows that fail a condition on their own side come out ahead of their key's turn, so a GROUP
   * BY or a window in that reducer gets the key in pieces.
   */
  OUTER_JOIN_EMITS_KEYS_IN_PIECES(4),

  /** A vectorized window ends every frame at the current row, even an unbounded one. */
  VECTORIZED_FRAME_ENDS_EARLY(3),

  /**
   * Under a floating-point or computed order, in ways that depend on the other rows of the
   * partition.
   */
  VECTORIZED_RANGE_MISPLACES_ITS_END(4),

  /**
   * A grouped minimum or maximum of decimals takes a repeating NULL for a number, behind a filter.
   */
  VECTORIZED_DECIMAL_EXTREME_MISSES_NULLS(3),

  /**
   * For the buckets of dynamic partitions, a vectorized plan sends the name of the bucket number's
   * column in place of the number.
   */
  VECTORIZED_SINK_OMITS_BUCKET_NUMBER(3);

  private final int majorVersion;

  HiveFault(int majorVersion) {
    this.majorVersion = majorVersion;
  }

  /** A version after 4 is taken to have the faults of 4. */
  public boolean isPresent() {
    return HiveCompat.isHive3() == (majorVersion == 3);
  }
}
