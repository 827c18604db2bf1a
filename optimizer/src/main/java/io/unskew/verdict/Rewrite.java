package io.unskew.verdict;

import java.util.Locale;

/** The remedies and the passes, by the names that users see in verdicts and can switch off. */
public enum Rewrite {
  SALT("Hot rows are spread over the reducers"),
  BYPASS("Hot rows skip the shuffle"),
  OUTER_SALT("Hot rows are spread over the reducers, which agree on the rows without a match"),
  SPLIT("Heavy partitions are split while the job runs"),
  LIMIT("Hot rows that cannot be among the first are dropped before the shuffle"),
  RANGES("Hot rows are cut into ranges, each with its own reducer"),
  STAGES("Hot rows are aggregated on many reducers, and then merged"),
  AGGREGATION("Hot rows are aggregated before the shuffle, where Hive may give that up"),
  PARTS("Hot rows are shared among several writers"),
  REGROUP("The GROUP BY or window after the join gets a shuffle of its own"),
  HASH_JOIN("The reducers run a hash join"),
  BLOCK_SORT("The reducers sort their rows themselves"),
  STITCH("Files are put together after the job");

  private final String effect;

  Rewrite(String effect) {
    this.effect = effect;
  }

  /** A clause for the console. */
  public String effect() {
    return effect;
  }

  /** As in EXPLAIN, the audit log and the settings. */
  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
