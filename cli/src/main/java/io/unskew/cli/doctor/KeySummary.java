package io.unskew.cli.doctor;

import io.unskew.cli.report.Loads;
import java.util.List;

/**
 * How a key's values fill the buckets.
 *
 * @param declared whether the table is bucketed so, rather than the user asking what if it were
 * @param distinctValues among the rows that were counted; NULL is one
 * @param topKeys the most frequent, in falling order
 * @param placeholders NULL and the default values, however rare
 */
public record KeySummary(
    Bucketing bucketing,
    boolean declared,
    long distinctValues,
    List<KeyCount> topKeys,
    List<KeyCount> placeholders,
    Loads rowsPerBucket) {

  /** A key counts as special once it would add this much to an average bucket. */
  private static final double SPECIAL = 0.2;

  /** Too few for a hash to even them out: with 8 to a bucket, the fullest has about twice that. */
  boolean hasFewValues() {
    return distinctValues < 8L * bucketing.count();
  }

  /** The keys that stand out from the others and are large enough to tilt a bucket. */
  List<KeyCount> specialKeys() {
    double typical = (double) rowsPerBucket.total() / distinctValues;
    return topKeys.stream()
        .filter(key -> key.rows() > SPECIAL * rowsPerBucket.mean() && key.rows() > 2 * typical)
        .toList();
  }
}
