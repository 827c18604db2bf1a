package io.unskew.pass;

import io.unskew.exec.stitch.Stitch;
import io.unskew.plan.Aggregation;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Pass;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.verdict.Rewrite;
import java.util.Optional;

/**
 * Has the files of a plan's reducers stitched, if they would be other ones than Hive must leave, or
 * more small ones than it would.
 */
public final class StitchFiles implements Pass {
  @Override
  public Rewrite name() {
    return Rewrite.STITCH;
  }

  @Override
  public boolean appliesTo(ShufflePlan plan, RuleContext context) {
    return stitchFor(plan, context).isPresent();
  }

  /** The rules cut freely where they can count on it. */
  @Override
  public boolean isRequired() {
    return true;
  }

  @Override
  public ShufflePlan apply(ShufflePlan plan, RuleContext context) {
    return plan.stitching(stitchFor(plan, context).get());
  }

  private static Optional<Stitch> stitchFor(ShufflePlan plan, RuleContext context) {
    if (new Stitching(plan.shuffle, context.query).mustKeepHivesFiles()) {
      return Optional.of(Stitch.HIVES_FILES);
    }
    if (!context.stitchesSmallFiles() || plan.shuffle.consumer() instanceof Aggregation) {
      return Optional.empty();
    }
    if (plan.manager().isPresent()) {
      return Optional.of(Stitch.SMALL_FILES_OF_A_SPLIT);
    }
    // A join whose evidence leaves doubt may yet be given a manager.
    boolean mayAddFiles =
        plan.pinnedReducers().isPresent()
            && (plan.pinnedReducers().getAsInt() > plan.skew.before().reducers()
                || PartSize.partsMayAddFiles(context)
                || (plan.shuffle.isJoin() && context.isDoubtful));
    return Optional.of(Stitch.SMALL_FILES).filter(unused -> mayAddFiles);
  }
}
