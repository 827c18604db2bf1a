package io.unskew.rewrite;

import io.unskew.remedy.RuleContext;
import io.unskew.plan.ShuffleInput;
import io.unskew.exec.replay.AtomicCommit;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/** Decides for every remedy whether rows, or values of them, may be saved in the scratch folder. */
public final class SavedRows {
  /** A task that reaches the limit cannot take back a salt, so an estimate must stay well below. */
  private static final int MARGIN = 16;

  private static final int BYTES_AROUND_A_ROW = 20;

  private SavedRows() {}

  /** What keeps so many rows of an input from being saved. */
  static Optional<Refusal> obstacle(RuleContext context, ShuffleInput input, double rows) {
    if (!context.isOnTez() || !AtomicCommit.worksIn(context.scratch, context.conf)) {
      return Optional.of(Refusal.COPIES_MAY_DIFFER);
    }
    if (MARGIN * rows * (BYTES_AROUND_A_ROW + context.storage.widths.of(input))
        > context.limits.maxSavedBytes) {
      return Optional.of(Refusal.TOO_MUCH_TO_SAVE);
    }
    return isEncrypted(context) ? Optional.of(Refusal.ENCRYPTED) : Optional.empty();
  }

  /** Hive keeps such rows inside their zone. The scratch folder is outside, and so is the plan. */
  public static boolean isEncrypted(RuleContext context) {
    return context.storage.zones.mayHoldRowsOf(context.shuffle.stage());
  }

  public static void check(RuleContext context, ShuffleInput input, double rows) throws Refused {
    Optional<Refusal> obstacle = obstacle(context, input, rows);
    if (obstacle.isPresent()) {
      throw new Refused(obstacle.get());
    }
  }

  /**
   * What keeps the other inputs from being copied to the parts of {@code spread}. Those that may
   * differ in a rerun must be saved, with {@code rows} each.
   */
  public static Optional<Refusal> obstacleToSpreading(
      RuleContext context, int spread, ToDoubleFunction<ShuffleInput> rows) {
    return context.shuffle.inputs().stream()
        .filter(input -> input.position() != spread && !input.repeatsRows())
        .map(input -> obstacle(context, input, rows.applyAsDouble(input)))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }
}
