package io.unskew.remedy.topn;

import io.unskew.balance.HotKey;
import io.unskew.plan.RankFilter;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Types;
import io.unskew.plan.Window;
import io.unskew.plan.WindowSpec;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.topn.task.WindowLimit;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.List;

/**
 * Drops the rows of frequent partitions that a filter on their rank would drop, before the shuffle.
 */
public final class LimitWindow implements Rule {
  private static final int MOST_FLOATING_COLUMNS = 4;

  @Override
  public Rewrite name() {
    return Rewrite.LIMIT;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    try {
      return shuffle.consumer() instanceof Window
          && Window.of(shuffle).spec().rankFilter().isPresent();
    } catch (Refused notPlain) {
      return false;
    }
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    WindowSpec window = Window.of(context.shuffle).spec();
    RankFilter filter = window.rankFilter().get();
    boolean keepsTies = window.needsTies();
    // 0.0 and -0.0 tie, though their bytes differ. Each such column can double the forms of one
    // value.
    long floating = !keepsTies ? 0 : window.orderTypes().stream().filter(Types::isFloating).count();
    Refusal.KEYS_EQUAL_BY_VALUE.unless(
        floating <= MOST_FLOATING_COLUMNS, "many floating-point numbers");
    List<HotKey> keys = context.hotKeys();
    return context
        .planWith(new Estimate(keys, context.loadsWithout(keys, context.skew.before().reducers())))
        .tapping(
            Tap.onEach(
                context.shuffle.sinks(),
                sink ->
                    new WindowLimit(
                        context.shuffle.keyFormat(),
                        window.partitionColumns,
                        filter.limit << floating,
                        keepsTies,
                        floating > 0 || filter.function.equals("dense_rank"))));
  }
}
