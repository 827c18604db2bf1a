package io.unskew.rewrite;

import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.Skew;
import io.unskew.verdict.Basis;
import io.unskew.verdict.Cure;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Rewrite;
import java.util.List;
import java.util.Optional;

/** The loads that a plan is expected to leave, and what it costs. */
public final class Estimate {
  /** The keys that it reroutes. */
  public final List<HotKey> keys;

  public final LoadEstimate loads;
  private double copies;
  private double otherCost;
  private boolean dependsOnTasks;
  private Refusal obstacle = Refusal.NO_GAIN;
  private boolean leavesKeysWhole;

  public Estimate(List<HotKey> keys, LoadEstimate loads) {
    this.keys = keys;
    this.loads = loads;
  }

  private Estimate with(java.util.function.Consumer<Estimate> change) {
    Estimate copy = new Estimate(keys, loads);
    copy.copies = copies;
    copy.otherCost = otherCost;
    copy.dependsOnTasks = dependsOnTasks;
    copy.obstacle = obstacle;
    copy.leavesKeysWhole = leavesKeysWhole;
    change.accept(copy);
    return copy;
  }

  /** So many of its rows are copies. */
  public Estimate withCopies(double rows) {
    return with(copy -> copy.copies = rows);
  }

  /** For work outside the shuffle, in units of a row that travels in a block to a hash join. */
  public Estimate withOtherCost(double cost) {
    return with(copy -> copy.otherCost = cost);
  }

  /** Whether the loads also depend on how the keys lie in the tasks, which nobody knows. */
  public Estimate dependingOnTasks(boolean depends) {
    return with(copy -> copy.dependsOnTasks = depends);
  }

  /** What keeps the loads from being more even, and whether it keeps every key in one piece. */
  public Estimate heldBackBy(Refusal cause, boolean keysStayWhole) {
    return with(
        copy -> {
          copy.obstacle = cause;
          copy.leavesKeysWhole = keysStayWhole;
        });
  }

  public double copies() {
    return copies;
  }

  double otherCost() {
    return otherCost;
  }

  public Refusal obstacle() {
    return obstacle;
  }

  /** {@code basis} is that of the evidence. */
  public Cure asCure(Rewrite remedy, Skew skew, Basis basis) {
    return new Cure(
        remedy,
        loads.figures(dependsOnTasks ? Basis.GUESSED : basis),
        (int) keys.stream().filter(key -> !skew.isHot(key)).count(),
        Optional.of(obstacle).filter(cause -> leavesKeysWhole && cause != Refusal.NO_GAIN));
  }
}
