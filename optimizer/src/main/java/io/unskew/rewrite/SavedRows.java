package io.unskew.rewrite;

import io.unskew.exec.replay.AtomicCommit;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Refusal;
import java.util.Optional;
import java.util.function.ToDoubleFunction;

/**
 * Whether rows, or values of them, may be saved outside Hive's own folders. The verifier asks, and
 * so does a rule that has a choice.
 */
public final class SavedRows {
  /** A task that reaches the limit cannot take back a salt, so an estimate must stay well below. */
  private static final int MARGIN = 16;

  private static final int BYTES_AROUND_A_ROW = 20;

  private final Shuffle shuffle;
  private final QueryContext query;

  public SavedRows(Shuffle shuffle, QueryContext query) {
    this.shuffle = shuffle;
    this.query = query;
  }

  /** What keeps so many rows of an input from being saved in the scratch folder. */
  public Optional<Refusal> obstacle(ShuffleInput input, double rows) {
    if (!shuffle.stage().graph().isPresent() || !AtomicCommit.worksIn(query.scratch, query.conf)) {
      return Optional.of(Refusal.COPIES_MAY_DIFFER);
    }
    if (MARGIN * rows * (BYTES_AROUND_A_ROW + query.storage.widths.of(input))
        > query.limits.maxSavedBytes) {
      return Optional.of(Refusal.TOO_MUCH_TO_SAVE);
    }
    return isEncrypted() ? Optional.of(Refusal.ENCRYPTED) : Optional.empty();
  }

  /** Hive keeps such rows inside their zone. The scratch folder is outside, and so is the plan. */
  public boolean isEncrypted() {
    return query.storage.zones.mayHoldRowsOf(shuffle.stage());
  }

  /**
   * What keeps the other inputs from being copied to the parts of {@code spread}. Those that may
   * differ in a rerun must be saved, with {@code rows} each.
   */
  public Optional<Refusal> obstacleToSpreading(int spread, ToDoubleFunction<ShuffleInput> rows) {
    return shuffle.inputs().stream()
        .filter(input -> input.position() != spread && !input.repeatsRows())
        .map(input -> obstacle(input, rows.applyAsDouble(input)))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }
}
