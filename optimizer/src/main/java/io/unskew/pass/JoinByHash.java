package io.unskew.pass;

import io.unskew.balance.KeyCensus;
import io.unskew.exec.blocksort.RowPacker;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Pass;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.HashJoinSpec;
import io.unskew.rewrite.JoinShape;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;

/**
 * Makes the rows that a remedy leaves in the shuffle cheaper. They travel in blocks to a hash join,
 * and are sorted only where what follows gains from the key's order.
 *
 * <pre>
 *   orders --- sink -\                         orders --- Row Packer - sink -\
 *                     merge join - tail  =&gt;                                   hash join - tail
 *   products - sink -/                         products - Row Packer - sink -/
 * </pre>
 */
public final class JoinByHash implements Pass {
  /** An estimate must put the streamed side so far ahead before a table is built of the other. */
  private static final double CLEARLY_LARGER = 4;

  @Override
  public Rewrite name() {
    return Rewrite.HASH_JOIN;
  }

  /** The sides of a join that is only watched may be known from estimates alone. */
  @Override
  public boolean appliesTo(ShufflePlan plan, RuleContext context) {
    KeyCensus census = context.skew.census();
    double streamed = census.rows(census.largestInput());
    return plan.shuffle.isJoin()
        && (!plan.isPrecaution()
            || (streamed >= context.limits.minRows
                && streamed >= CLEARLY_LARGER * (census.rows() - streamed)));
  }

  @Override
  public ShufflePlan apply(ShufflePlan plan, RuleContext context) throws Refused {
    Shuffle join = plan.shuffle;
    JoinShape sides = new JoinShape(join, context.skew.census().largestInput());
    Refusal.MULTIPLIES.unless(!context.skew.multiplies() || !sides.hasFurtherConditions());
    boolean inKeyOrder =
        join.writes().compressByOrder()
            || PartialGroups.needKeyOrder(
                join, sides.streamed.position(), plan.estimate.loads.fullest());
    return plan.tapping(Tap.onEach(join.sinks(), sink -> new RowPacker(plan.partitions(), false)))
        .joiningBy(new HashJoinSpec(sides, inKeyOrder));
  }
}
