package io.unskew.remedy.parts;

import static java.util.Collections.emptyList;
import static java.util.Collections.emptyMap;
import static java.util.Objects.requireNonNull;

import io.unskew.balance.LoadEstimate;
import io.unskew.balance.RangeCuts;
import io.unskew.balance.WriterLayout;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.WorkloadTriggers;
import io.unskew.plan.Consumer;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Sort;
import io.unskew.plan.Write;
import io.unskew.remedy.PartSize;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.TurnLength;
import io.unskew.remedy.parts.task.PartRouter;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.salt.task.Salt;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;

/** Gives each heavy reducer of a write several writers. */
public final class WriteInParts implements Rule {
  /** So many writers may always be had, however few Hive has planned. */
  private static final int ENOUGH_WRITERS = 32;

  /** Enough to even out a write of which one reducer has three quarters. */
  private static final int WRITERS_FOR_EACH_OF_HIVES = 4;

  /** With fewer sampled keys for each range, the ranges would differ too much. */
  private static final int FEWEST_KEYS_OF_A_RANGE = 2;

  @Override
  public Rewrite name() {
    return Rewrite.PARTS;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    Consumer consumer = shuffle.consumer();
    return consumer instanceof Write
        || (consumer instanceof Sort && ((Sort) consumer).isUndoneByTheNext());
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    Shuffle shuffle = context.shuffle;
    Optional<Write> write =
        Optional.of(shuffle.consumer()).filter(Write.class::isInstance).map(Write.class::cast);
    // Where the parts may stay apart, a split cuts by exact counts, and can also part two heavy
    // keys.
    Refusal.DECIDED_LATER.unless(
        !write.isPresent() || new Stitching(shuffle, context.query).mustKeepHivesFiles());
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    LoadEstimate before = context.skew.before();
    WriterLayout layout =
        WriterLayout.plan(before, mostWriters(context), PartSize.worthAWriter(context));
    Map<Integer, List<byte[]>> keys = emptyMap();
    if (write.filter(files -> files.isOrdered(context.query.properties)).isPresent()) {
      Map<Integer, List<byte[]>> sampled =
          context.skew.census().wholeKeysByReducer(before.reducers());
      Refusal.ORDER_UNKNOWN.unless(!sampled.isEmpty());
      layout =
          layout.limitedBy(
              origin -> sampled.getOrDefault(origin, emptyList()).size() / FEWEST_KEYS_OF_A_RANGE);
      keys = sampled;
    }
    ShufflePlan plan = planFor(context, layout, keys);
    Optional<Operator<?>> statistics =
        write.flatMap(files -> files.wholeStatistics().stream().findFirst());
    return statistics.isPresent()
        ? plan.adding(AddedShuffle.mergingStatistics(statistics.get(), 1))
        : plan;
  }

  private static int mostWriters(RuleContext context) {
    int planned = context.skew.before().reducers();
    int wanted =
        Math.max(
            Math.max(ENOUGH_WRITERS, WRITERS_FOR_EACH_OF_HIVES * planned), context.skew.reducers());
    return WorkloadTriggers.mayCountTasks()
        ? planned
        : Math.min(HiveSettings.maxReducers(context.conf), wanted);
  }

  /** Without keys, the rows are dealt out in any order. */
  private static ShufflePlan planFor(
      RuleContext context, WriterLayout layout, Map<Integer, List<byte[]>> keys) {
    RangeCuts[] cuts = new RangeCuts[layout.originCount()];
    for (int origin = 0; origin < cuts.length; origin++) {
      int[] writers = layout.writersOf(origin);
      double turn = TurnLength.forAShareOf(layout.rowsOfAPart(origin), context.limits);
      cuts[origin] =
          keys.isEmpty() || writers.length == 1
              ? RangeCuts.anyWay(writers, turn)
              : RangeCuts.atQuantiles(requireNonNull(keys.get(origin)), writers, turn);
    }
    ShuffleInput input = context.shuffle.inputs().get(0);
    boolean goesByTask =
        Arrays.stream(cuts).anyMatch(RangeCuts::dealsRows)
            && input.sinks().stream()
                .anyMatch(sink -> SaltRouting.saltFor(context, input, sink) == Salt.TASK);
    return context
        .planWith(new Estimate(context.hotKeys(), layout.loads()).dependingOnTasks(goesByTask))
        .pinning(layout.loads().reducers())
        .tapping(
            Tap.onEach(
                input.sinks(),
                sink -> new PartRouter(cuts, SaltRouting.saltFor(context, input, sink))));
  }
}
