package io.unskew.balance;

/** Estimated row counts of some categories, such as keys or reducers, with their variances. */
public final class Estimates {
  private final double[] rows;
  private final double[] variances;

  public Estimates(int categories) {
    this(new double[categories], new double[categories]);
  }

  Estimates(double[] rows, double[] variances) {
    this.rows = rows;
    this.variances = variances;
  }

  public double rows(int category) {
    return rows[category];
  }

  public double variance(int category) {
    return variances[category];
  }

  /** The estimate less so many standard errors. */
  public double atLeast(int category, double errors) {
    return rows[category] - errors * Math.sqrt(variances[category]);
  }

  /** Adds the estimates from an independent sample. */
  public void add(Estimates other) {
    for (int i = 0; i < rows.length; i++) {
      rows[i] += other.rows[i];
      variances[i] += other.variances[i];
    }
  }
}
