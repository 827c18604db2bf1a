package io.unskew.cli.explain;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Skew that is not a join's, and that the hook therefore leaves.
 *
 * @param topKey null if the rows were not counted
 * @param statements settings, and then the user's statement with the remedy applied; or none
 */
public record Hotspot(
    Kind kind,
    String description,
    @Nullable TopKey topKey,
    String remedy,
    List<String> statements) {
  public enum Kind {
    WINDOW,
    COUNT_DISTINCT,
    DYNAMIC_PARTITION
  }

  /** The rows of the most frequent key, and their share of all that reach the step. */
  public record TopKey(long rows, double share) {}
}
