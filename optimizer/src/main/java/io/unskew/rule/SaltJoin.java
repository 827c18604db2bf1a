package io.unskew.rule;

import io.unskew.balance.Freedom;
import io.unskew.balance.HotKey;
import io.unskew.balance.Layout;
import io.unskew.edit.Edit;
import io.unskew.edit.PinReducers;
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
  public Proposal propose(Case at) throws Refused {
    Refusal.LARGER_TABLE.unless(
        at.isOnTez() || at.growthOfTables().allMatch(TableGrowth::bearsAnUnstableSort));
    Freedom freedom = freedomOf(at, at.shuffle.consumer()::maySpread);
    Layout layout = Layout.plan(at.skew, freedom);
    return propose(
        at,
        Routing.dependsOnTasks(at, layout)
            ? Layout.withSmallKeysWhole(at.skew, freedom).orElse(layout)
            : layout);
  }

  static Proposal propose(Case at, Layout layout) throws Refused {
    if (!at.skew.isRelievedBy(layout.loads())) {
      throw new Refused(obstacle(at));
    }
    Refusal.ENCRYPTED.unless(!Routing.wouldLeak(at, layout));
    Optional<Refusal> staysWhole =
        at.shuffle.inputs().stream().anyMatch(input -> layout.spreads(input.position()))
            ? Optional.empty()
            : Optional.of(obstacle(at)).filter(cause -> cause != Refusal.NO_GAIN);
    return PartitionLimit.raisedFor(
        new Proposal(layout.keys(), layout.loads(), 0, () -> edits(at, layout))
            .with(
                new Caveats(
                    Routing.dependsOnTasks(at, layout), staysWhole, OptionalInt.empty(), false)),
        layout.mostOrigins(),
        at);
  }

  static Freedom freedomOf(Case at, IntPredicate maySpread) {
    boolean[] spreadable = new boolean[at.shuffle.inputs().size()];
    for (int input = 0; input < spreadable.length; input++) {
      spreadable[input] = maySpread.test(input) && !obstacleToCopies(input, at).isPresent();
    }
    double leastRows = PartSize.amongOtherKeys(at).leastRows;
    return new Freedom(
        spreadable, !at.shuffle.hasFloatingKey() && leastRows == 0, at.limits.maxCopies, leastRows);
  }

  private static Optional<Refusal> obstacleToCopies(int spread, Case at) {
    return SavedRows.obstacleToSpreading(
        at,
        spread,
        input ->
            at.skew.keys().stream()
                .filter(key -> key.canMatch() && at.skew.isHot(key))
                .mapToDouble(key -> key.rows(input.position()))
                .sum());
  }

  /** What keeps the hottest key in one piece. */
  private static Refusal obstacle(Case at) {
    HotKey hottest = at.skew.keys().stream().findFirst().orElse(null);
    if (at.skew.census().rowsThatMustStay() > (hottest == null ? 0 : hottest.rows())) {
      return Refusal.KEY_MUST_STAY;
    }
    if (hottest == null || !at.skew.isHot(hottest)) {
      return Refusal.NO_GAIN;
    }
    int side =
        Collections.max(
                at.shuffle.inputs(),
                Comparator.comparingDouble(input -> hottest.rows(input.position())))
            .position();
    if (hottest.canMatch() && !at.shuffle.consumer().maySpread(side)) {
      return Refusal.HOT_SIDE_STAYS_TOGETHER;
    }
    Optional<Refusal> noCopies = obstacleToCopies(side, at);
    if (hottest.canMatch() && noCopies.isPresent()) {
      return noCopies.get();
    }
    PartSize parts = PartSize.amongOtherKeys(at);
    if (hottest.rows() < 2 * parts.leastRows) {
      return parts.reason;
    }
    return hottest.canMatch() && hottest.rows() - hottest.rows(side) > at.limits.maxCopies
        ? Refusal.TOO_MANY_COPIES
        : Refusal.NO_GAIN;
  }

  private static List<Edit> edits(Case at, Layout layout) {
    List<Edit> edits = new ArrayList<>();
    edits.add(new PinReducers(at.shuffle, layout.loads().reducers(), at.conf));
    edits.addAll(Routing.of(at, layout));
    return edits;
  }
}
