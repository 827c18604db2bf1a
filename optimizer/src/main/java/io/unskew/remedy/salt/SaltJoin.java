package io.unskew.remedy.salt;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Rule;
import io.unskew.remedy.PartitionLimit;
import io.unskew.rewrite.SavedRows;
import io.unskew.remedy.TableGrowth;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.HotKey;
import io.unskew.balance.SaltLayout;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.PinReducers;
import io.unskew.plan.Shuffle;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.IntPredicate;

/**
 * Divides a hot key's rows among reducers, and copies the other side's rows to each of them.
 *
 * <pre>
 *   orders --- sink ---\                orders --- Salted Reduce Sink ----- sink ---\
 *                       join     =&gt;                                                  join
 *   products - sink ---/                products - Dimension Replication -- sink ---/
 * </pre>
 */
public final class SaltJoin implements Rule {

  @Override
  public Remedy remedy() {
    return new Remedy("salt", "Hot rows are spread over the reducers");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin();
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    Refusal.LARGER_TABLE.unless(
        context.isOnTez() || context.growthOfTables().allMatch(TableGrowth::bearsAnUnstableSort));
    SaltConstraints freedom = freedomOf(context, context.shuffle.consumer()::maySpread);
    SaltLayout layout = SaltLayout.plan(context.skew, freedom);
    return propose(
        context,
        SaltRouting.dependsOnTasks(context, layout)
            ? SaltLayout.withSmallKeysWhole(context.skew, freedom).orElse(layout)
            : layout);
  }

  public static Proposal propose(RuleContext context, SaltLayout layout) throws Refused {
    if (!context.skew.isRelievedBy(layout.loads())) {
      throw new Refused(obstacle(context));
    }
    Refusal.ENCRYPTED.unless(!SaltRouting.wouldLeak(context, layout));
    Optional<Refusal> staysWhole =
        context.shuffle.inputs().stream().anyMatch(input -> layout.spreads(input.position()))
            ? Optional.empty()
            : Optional.of(obstacle(context)).filter(cause -> cause != Refusal.NO_GAIN);
    return PartitionLimit.raisedFor(
        new Proposal(layout.keys(), layout.loads(), 0, () -> edits(context, layout))
            .with(
                new Caveats(
                    SaltRouting.dependsOnTasks(context, layout), staysWhole, OptionalInt.empty(), false)),
        layout.mostOrigins(),
        context);
  }

  public static SaltConstraints freedomOf(RuleContext context, IntPredicate maySpread) {
    boolean[] spreadable = new boolean[context.shuffle.inputs().size()];
    for (int input = 0; input < spreadable.length; input++) {
      spreadable[input] = maySpread.test(input) && !obstacleToCopies(input, context).isPresent();
    }
    double leastRows = PartSize.amongOtherKeys(context).leastRows;
    return new SaltConstraints(
        spreadable, !context.shuffle.hasFloatingKey() && leastRows == 0, context.limits.maxCopies, leastRows);
  }

  private static Optional<Refusal> obstacleToCopies(int spread, RuleContext context) {
    return SavedRows.obstacleToSpreading(
        context,
        spread,
        input ->
            context.skew.keys().stream()
                .filter(key -> key.canMatch() && context.skew.isHot(key))
                .mapToDouble(key -> key.rows(input.position()))
                .sum());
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
    PartSize parts = PartSize.amongOtherKeys(context);
    if (hottest.rows() < 2 * parts.leastRows) {
      return parts.reason;
    }
    return hottest.canMatch() && hottest.rows() - hottest.rows(side) > context.limits.maxCopies
        ? Refusal.TOO_MANY_COPIES
        : Refusal.NO_GAIN;
  }

  private static List<Edit> edits(RuleContext context, SaltLayout layout) {
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(context.shuffle, layout.loads().reducers(), context.conf));
    edits.addAll(SaltRouting.of(context, layout));
    return edits;
  }
}
