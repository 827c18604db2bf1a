package io.unskew.evidence;

import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/** The distinct values of a column in the hot keys' rows, or those of one field within it. */
public final class Dictionary {
  public final TypeInfo type;

  /** Whether it is a number or a time that keeps rising or keeps falling, as an id does. */
  public final boolean isCounter;

  /** Only those that recur; 0 if none does. */
  public final double entries;

  public final double bytesOfAnEntry;

  /** Among the sampled values. */
  public final double shareOfDistinct;

  /** A low estimate of what the column takes in a file, apart from its dictionary. */
  public final double bytesOfARow;

  /** Over 1 in an array, and under 1 beside NULLs. */
  private final double valuesOfARow;

  /** The share of the other keys' rows that draw on the same values. */
  private final double shared;

  public Dictionary(
      TypeInfo type,
      boolean isCounter,
      double entries,
      double bytesOfAnEntry,
      double shareOfDistinct,
      double bytesOfARow,
      double valuesOfARow,
      double shared) {
    this.type = type;
    this.isCounter = isCounter;
    this.entries = entries;
    this.bytesOfAnEntry = bytesOfAnEntry;
    this.shareOfDistinct = shareOfDistinct;
    this.bytesOfARow = bytesOfARow;
    this.valuesOfARow = valuesOfARow;
    this.shared = shared;
  }

  /** What so many hot rows add to the dictionary of a file that has so many other rows. */
  public double bytesAddedBy(double hotRows, double otherRows) {
    if (entries == 0) {
      return 0;
    }
    double lacking = entries * Math.exp(-shared * otherRows * valuesOfARow / entries);
    return lacking * -Math.expm1(-hotRows * valuesOfARow / entries) * bytesOfAnEntry;
  }
}
