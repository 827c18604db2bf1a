package io.unskew.verdict;

/** The rows of one vertex's reducers. */
public final class Load {
  public final int reducers;
  public final long fullest;
  public final long total;
  public final Basis basis;

  public Load(int reducers, long fullest, long total, Basis basis) {
    this.reducers = reducers;
    this.fullest = fullest;
    this.total = total;
    this.basis = basis;
  }

  /** The fullest reducer's rows as a multiple of the mean. */
  public double imbalance() {
    return total == 0 ? 1 : (double) fullest * reducers / total;
  }
}
