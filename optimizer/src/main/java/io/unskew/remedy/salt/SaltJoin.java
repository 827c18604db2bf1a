package io.unskew.remedy.salt;

import io.unskew.balance.HotKey;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.SaltLayout;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntPredicate;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/** Spreads the hot keys of those sides of a join that need no finisher for it. */
public final class SaltJoin implements Rule {
  private static final String MAY_COUNT = "\\w*int|date|timestamp";

  @Override
  public Rewrite name() {
    return Rewrite.SALT;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin();
  }

  @Override
  public ShufflePlan propose(RuleContext context) {
    SaltConstraints constraints = constraintsOf(context, context.shuffle.consumer()::maySpread);
    SaltLayout layout = SaltLayout.plan(context.skew, constraints);
    return planFor(
        context,
        SaltRouting.dependsOnTasks(context, layout)
            ? SaltLayout.withSmallKeysWhole(context.skew, constraints).orElse(layout)
            : layout);
  }

  /**
   * MapReduce's sort mixes the rows of a key that moves, which would make a table of little but ids
   * several times as large.
   */
  @Override
  public void checkWorth(ShufflePlan plan, RuleContext context) throws Refused {
    ShuffleInput largest = context.shuffle.inputs().get(context.skew.census().largestInput());
    List<ExprNodeDesc> values = HiveCompat.valueColumns(largest.sinks().get(0).sinkDesc());
    Refusal.LARGER_TABLE.unless(
        context.isOnTez()
            || !context.shuffle.writes().storeDifferences()
            || values.isEmpty()
            || !values.stream().allMatch(value -> value.getTypeString().matches(MAY_COUNT)));
  }

  public static ShufflePlan planFor(RuleContext context, SaltLayout layout) {
    boolean spreads =
        context.shuffle.inputs().stream().anyMatch(input -> layout.spreads(input.position()));
    return context
        .planWith(SaltRouting.estimateOf(context, layout).heldBackBy(obstacle(context), !spreads))
        .pinning(layout.loads().reducers())
        .tapping(SaltRouting.taps(context, layout))
        .raisingPartitionLimit(context.partitionLimit().raisedFor(layout.mostOrigins()));
  }

  public static SaltConstraints constraintsOf(RuleContext context, IntPredicate maySpread) {
    boolean[] spreadable = new boolean[context.shuffle.inputs().size()];
    for (int input = 0; input < spreadable.length; input++) {
      spreadable[input] = maySpread.test(input) && !obstacleToCopies(input, context).isPresent();
    }
    double leastRows = PartSize.leastRows(context);
    return new SaltConstraints(
        spreadable,
        !context.shuffle.hasFloatingKey() && leastRows == 0,
        context.limits.maxCopies,
        leastRows);
  }

  private static Optional<Refusal> obstacleToCopies(int spread, RuleContext context) {
    return context
        .savedRows()
        .obstacleToSpreading(spread, input -> context.skew.hotRowsThatMatch(input.position()));
  }

  /** What keeps the hottest key in one piece. */
  private static Refusal obstacle(RuleContext context) {
    HotKey hottest = context.skew.keys().stream().findFirst().orElse(null);
    if (context.skew.census().rowsThatMustStay() > (hottest == null ? 0 : hottest.rows())) {
      return Refusal.KEY_MUST_STAY;
    }
    if (hottest == null || !context.skew.isHot(hottest)) {
      return Refusal.NO_GAIN;
    }
    int side =
        Collections.max(
                context.shuffle.inputs(),
                Comparator.comparingDouble(input -> hottest.rows(input.position())))
            .position();
    if (hottest.canMatch() && !context.shuffle.consumer().maySpread(side)) {
      return Refusal.HOT_SIDE_STAYS_TOGETHER;
    }
    Optional<Refusal> noCopies = obstacleToCopies(side, context);
    if (hottest.canMatch() && noCopies.isPresent()) {
      return noCopies.get();
    }
    if (hottest.rows() < 2 * PartSize.leastRows(context)) {
      return Refusal.SMALL_FILES;
    }
    return hottest.canMatch() && hottest.rows() - hottest.rows(side) > context.limits.maxCopies
        ? Refusal.TOO_MANY_COPIES
        : Refusal.NO_GAIN;
  }
}
