package io.unskew.verdict;

/** How a rule is known to users. */
public final class Remedy {

  public static final Remedy SPLIT =
      new Remedy("split", "Heavy partitions are split while the job runs");

  /** In EXPLAIN, the audit log and {@code unskew.remedy}. */
  public final String name;

  /** A clause for the console. */
  public final String effect;

  public Remedy(String name, String effect) {
    this.name = name;
    this.effect = effect;
  }
}
