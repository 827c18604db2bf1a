package io.unskew.cli.doctor;

import org.jspecify.annotations.Nullable;

/**
 * A layout to try.
 *
 * @param apart SQL for the rows that go to a table of their own, under {@link Kind#KEYS_APART}
 * @param salt SQL for the last bucket column, which is new, under {@link Kind#SALT}
 */
record Layout(
    Kind kind,
    String description,
    Bucketing bucketing,
    @Nullable String apart,
    @Nullable String salt) {
  /** From the least to the most that a layout costs its readers. */
  public enum Kind {
    SAME_KEY,
    KEYS_APART,
    COMPOSITE_KEY,
    SALT
  }

  Layout(Kind kind, String description, Bucketing bucketing) {
    this(kind, description, bucketing, null, null);
  }

  String saltColumn() {
    return bucketing.columns().get(bucketing.columns().size() - 1);
  }

  /** SQL for a row's bucket, or -1 if it is set apart. */
  String bucketSql() {
    return apart == null
        ? bucketing.bucketSql()
        : "if(" + apart + ", -1, " + bucketing.bucketSql() + ")";
  }
}
