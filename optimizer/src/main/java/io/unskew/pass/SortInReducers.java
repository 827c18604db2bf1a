package io.unskew.pass;

import io.unskew.exec.blocksort.RowPacker;
import io.unskew.remedy.Pass;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Rewrite;

/**
 * Makes the rows that a remedy leaves in the shuffle of a window, an aggregation or a write
 * cheaper. Tez would sort them in every source task, and merge them twice. Instead they travel in
 * blocks, and are sorted once.
 *
 * <pre>
 *   scan - sink - window   =&gt;   scan - Row Packer - sink - Block Sorter - window
 * </pre>
 */
public final class SortInReducers implements Pass {

  @Override
  public Rewrite name() {
    return Rewrite.BLOCK_SORT;
  }

  /** A shuffle that may well be even keeps Tez's sort. */
  @Override
  public boolean appliesTo(ShufflePlan plan, RuleContext context) {
    return !plan.shuffle.isJoin()
        && plan.shuffle.stage().readsOneSortedShuffle(plan.shuffle.node())
        && (!plan.isPrecaution() || context.skew.isSkewed());
  }

  @Override
  public ShufflePlan apply(ShufflePlan plan, RuleContext context) {
    return plan.tapping(
            Tap.onEach(plan.shuffle.sinks(), sink -> new RowPacker(plan.partitions(), true)))
        .sortingInReducers();
  }
}
