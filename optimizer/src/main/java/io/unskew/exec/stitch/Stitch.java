package io.unskew.exec.stitch;

/** Which of a vertex's files are put together. */
public enum Stitch {
  /**
   * The parts of each file that Hive's plan would have written. Without it, the table would be
   * wrong.
   */
  HIVES_FILES("parts stitched into Hive's own files"),

  SMALL_FILES("small files stitched"),

  /** For a vertex that writes as many files as Hive's unless its manager splits it. */
  SMALL_FILES_OF_A_SPLIT("small files stitched after a split");

  /** For the verdict. */
  public final String effect;

  Stitch(String effect) {
    this.effect = effect;
  }
}
