package io.unskew.remedy.bypass;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.SaltLayout;
import io.unskew.balance.Skew;
import io.unskew.exec.Trait;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezSettings;
import io.unskew.plan.Determinism;
import io.unskew.plan.Join;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.JoinShape;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;

/** Joins the hot rows of a join's larger side in the tasks that scan them. */
public final class BypassHotRows implements Rule {
  /** A row that is joined in place, against one that is shuffled to a hash join. */
  private static final double COST_OF_A_HOT_ROW = 0.3;

  /** The scan must wait for the broadcast, and writes files of its own. */
  private static final double COST_OF_THE_BRANCH = 700_000;

  /** A generous guess, as the sample does not read the build side's other columns. */
  private static final int BYTES_OF_A_BUILD_ROW = 2048;

  /** A key with more matches multiplies the work of scan tasks, which may be few. */
  private static final int MOST_MATCHES = 16;

  /** Every scan task loads a key's build rows, which does not pay for fewer rows of a warm key. */
  private static final int FEWEST_ROWS = 100;

  /** Text is about so many times as large as the same rows in ORC. */
  private static final int MOST_SHRINKING = 4;

  @Override
  public Rewrite name() {
    return Rewrite.BYPASS;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin();
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    JoinShape sides = sidesOf(context);
    int streamed = sides.streamed.position();
    Skew skew = context.skew;
    List<HotKey> keys = keysToBypass(context, streamed);
    Optional<SaltLayout> rest =
        keys.size() == 1 ? layoutOfTheRest(context, keys) : Optional.empty();
    LoadEstimate loads =
        rest.map(SaltLayout::loads)
            .orElseGet(() -> context.loadsWithout(keys, skew.reducers()))
            .plus(keys, key -> key.rows(1 - streamed))
            .plus(
                skew.keys(),
                key -> rest.isPresent() || keys.contains(key) ? 0 : key.excessOutput());
    return context
        .planWith(
            new Estimate(keys, loads)
                .withOtherCost(COST_OF_A_HOT_ROW * rowsOf(keys, streamed) + COST_OF_THE_BRANCH))
        .pinning(skew.reducers())
        .tapping(new BypassTaps(context, sides, keys).all())
        .tapping(rest.map(layout -> SaltRouting.taps(context, layout)).orElse(emptyList()));
  }

  @Override
  public void checkWorth(ShufflePlan plan, RuleContext context) throws Refused {
    JoinShape sides = sidesOf(context);
    List<HotKey> broadcast = plan.estimate.keys.stream().filter(HotKey::canMatch).collect(toList());
    long maxBytes = BypassTaps.maxBytes(context);
    Refusal.BROADCAST_TOO_LARGE.unless(
        context.query.options.asksFor(name())
            || rowsOf(broadcast, sides.build.position()) * BYTES_OF_A_BUILD_ROW <= maxBytes);
    Refusal.MAP_JOIN_FOLLOWS.unless(
        BypassTaps.mapJoinsOf(context.shuffle)
                .mapToLong(join -> ((MapJoinDesc) join.desc()).getInMemoryDataSize())
                .sum()
            <= maxBytes);
    if (context.shuffle.writes().leaveFilesForEachTask()) {
      double fileBytes =
          leastFileBytes(context, sides, rowsOf(plan.estimate.keys, sides.streamed.position()));
      Refusal.SMALL_FILES.unless(fileBytes >= HiveSettings.smallFileBytes(context.conf));
    }
  }

  private static JoinShape sidesOf(RuleContext context) throws Refused {
    List<HotKey> keys = context.skew.keys();
    return new JoinShape(context.shuffle, rowsOf(keys, 0) >= rowsOf(keys, 1) ? 0 : 1);
  }

  /**
   * Where only the hottest key may be bypassed, the other frequent ones are moved whole to emptier
   * reducers.
   */
  private static Optional<SaltLayout> layoutOfTheRest(RuleContext context, List<HotKey> bypassed) {
    Skew rest = context.skew.without(bypassed, context.limits);
    return Optional.of(rest)
        .filter(Skew::isSkewed)
        .map(
            skew ->
                SaltLayout.plan(
                    skew,
                    new SaltConstraints(new boolean[2], !context.shuffle.hasFloatingKey(), 0, 0)))
        .filter(layout -> rest.isRelievedBy(layout.loads()))
        .filter(
            layout ->
                SaltRouting.taps(context, layout).stream()
                        .noneMatch(tap -> tap.stage.traits().contains(Trait.HOLDS_VALUES))
                    || !context.savedRows().isEncrypted());
  }

  private List<HotKey> keysToBypass(RuleContext context, int streamed) throws Refused {
    boolean askedFor = context.query.options.asksFor(name());
    List<HotKey> keys = new ArrayList<>(context.skew.keys());
    keys.removeIf(key -> !context.skew.isHot(key) && key.rows(streamed) < FEWEST_ROWS);
    Refusal.NO_GAIN.unless(!keys.isEmpty());
    keys.removeIf(
        key ->
            key.canMatch()
                && !context.shuffle.consumer().maySpread(streamed)
                && !canSendWitnesses(context.shuffle, streamed));
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(!keys.isEmpty());
    keys.removeIf(key -> key.canMatch() && !askedFor && key.rows(1 - streamed) > MOST_MATCHES);
    Refusal.TOO_MANY_MATCHES.unless(!keys.isEmpty());
    // The rows of two keys would be mixed, and compress worse.
    return context.shuffle.writes().compressByOrder() ? keys.subList(0, 1) : keys;
  }

  /**
   * An outer join that keeps the build side's rows must learn that they matched. With nothing but
   * equalities in ON, one shuffled row of the key shows it. Every attempt of a task must pick the
   * same one.
   */
  private static boolean canSendWitnesses(Shuffle join, int streamed) {
    ShuffleInput input = join.inputs().get(streamed);
    return Join.of(join).multiplies()
        && Join.of(join).furtherConditions().isEmpty()
        && input.sinks().stream().allMatch(sink -> input.determinism(sink) == Determinism.SEQUENCE);
  }

  /** A low estimate of what one scan task writes: its split's hot rows, in the shuffled columns. */
  private static double leastFileBytes(RuleContext context, JoinShape sides, double hotRows) {
    ShuffleInput streamed = sides.streamed;
    double scannedRows = context.skew.census().rows(streamed.position());
    double columns = 1;
    for (ScanProgram program : streamed.programs()) {
      scannedRows = Math.max(scannedRows, program.scan().estimatedRows());
      columns = Math.max(columns, program.scan().columns().size());
    }
    double part =
        hotRows
            / scannedRows
            * HiveCompat.valueColumns(sides.streamedSink().sinkDesc()).size()
            / columns;
    return Math.min(
        new TezSettings(context.conf).leastSplitBytes() * part / MOST_SHRINKING,
        hotRows * context.shuffle.writes().leastBytesOfARow(streamed));
  }

  private static double rowsOf(List<HotKey> keys, int input) {
    return keys.stream().mapToDouble(key -> key.rows(input)).sum();
  }
}
