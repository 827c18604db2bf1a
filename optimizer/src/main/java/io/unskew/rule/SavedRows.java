package io.unskew.rule;

import io.unskew.plan.ShuffleInput;
import io.unskew.runtime.Claim;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Decides for every remedy whether rows, or values of them, may be saved in the scratch folder. */
final class SavedRows {
  /** A task that reaches the limit cannot take back a salt, so an estimate must stay well below. */
  private static final int MARGIN = 16;

  private static final int BYTES_AROUND_A_ROW = 20;

  private SavedRows() {}

  /** What keeps so many rows of an input from being saved. */
  static Optional<Refusal> obstacle(Case at, ShuffleInput input, double rows) {
    if (!at.isOnTez() || !Claim.worksIn(at.scratch, at.conf)) {
      return Optional.of(Refusal.COPIES_MAY_DIFFER);
    }
    if (MARGIN * rows * (BYTES_AROUND_A_ROW + at.storage.widths.of(input))
        > at.limits.maxSavedBytes) {
      return Optional.of(Refusal.TOO_MUCH_TO_SAVE);
    }
    return isEncrypted(at) ? Optional.of(Refusal.ENCRYPTED) : Optional.empty();
  }

  /** Hive keeps such rows inside their zone. The scratch folder is outside, and so is the plan. */
  static boolean isEncrypted(Case at) {
    return at.storage.zones.mayHoldRowsOf(at.shuffle.stage());
  }

  static void check(Case at, ShuffleInput input, double rows) throws Refused {
    Optional<Refusal> obstacle = obstacle(at, input, rows);
    if (obstacle.isPresent()) {
      throw new Refused(obstacle.get());
    }
  }

  /**
   * What keeps the other inputs from being copied to the parts of {@code spread}. Those that may
   * differ in a rerun must be saved, with {@code rows} each.
   */
  static Optional<Refusal> obstacleToSpreading(
      Case at, int spread, ToDoubleFunction<ShuffleInput> rows) {
    return at.shuffle.inputs().stream()
        .filter(input -> input.position() != spread && !input.repeatsRows())
        .map(input -> obstacle(at, input, rows.applyAsDouble(input)))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }
}
