package io.unskew.cli.doctor;

/** Something that is wrong with a table, and the sentence that says so. */
public record Finding(Cause cause, String text) {
  public enum Cause {
    FEW_VALUES,
    DEFAULT_VALUE,
    HEAVY_KEY,
    STRIDE,
    COLLISIONS,
    UNEVEN_PARTITION,
    MISPLACED_ROWS,
    UNEVEN_FILES,
    SMALL_FILES,
    UNSPLITTABLE_FILES
  }
}
