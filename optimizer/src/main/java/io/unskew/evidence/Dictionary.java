package io.unskew.evidence;

/** The values of one column that recur all over the hot keys' rows. */
public final class Dictionary {
  public static final Dictionary NONE = new Dictionary(1, 0, 1);

  public final double entries;
  public final double bytesOfAnEntry;

  /** The share of the other keys' rows that draw on the same values. */
  private final double shared;

  public Dictionary(double entries, double bytesOfAnEntry, double shared) {
    this.entries = entries;
    this.bytesOfAnEntry = bytesOfAnEntry;
    this.shared = shared;
  }

  /** What so many hot rows add to the dictionary of a file that has so many other rows. */
  public double bytesAddedBy(double hotRows, double otherRows) {
    double lacking = entries * Math.exp(-shared * otherRows / entries);
    return lacking * -Math.expm1(-hotRows / entries) * bytesOfAnEntry;
  }
}
