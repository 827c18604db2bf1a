package io.unskew.remedy.twophase;

import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.SaltConstraints;
import io.unskew.balance.SaltLayout;
import io.unskew.balance.Skew;
import io.unskew.hive.HiveCompat;
import io.unskew.plan.Aggregation;
import io.unskew.plan.GroupBy;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.twophase.task.DistinctSpreader;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.Estimate;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Tap;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/**
 * Divides an aggregation's hot groups among the reducers, and adds a vertex that merges their
 * results.
 */
public final class AggregateInTwoPhases implements Rule {

  @Override
  public Rewrite name() {
    return Rewrite.STAGES;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer() instanceof Aggregation
        && !Aggregation.of(shuffle).isAggregatedFirst();
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    GroupBy groupBy = Aggregation.of(context.shuffle).groupBy();
    Skew skew = context.skew;
    List<HotKey> hot = context.hotKeys();
    LoadEstimate cold = context.loadsWithout(hot, skew.reducers());
    // At most one row goes on for each cold one, and mostly far fewer. But a task that writes
    // dynamic partitions holds a writer for each.
    double part =
        context.shuffle.writes().dynamicPartitions().isEmpty() ? cold.total() / skew.load() / 2 : 1;
    int mergers = (int) Math.ceil(Math.max(1, skew.before().reducers() * part));
    ShufflePlan spread =
        groupBy.hasDistinctValues
            ? spreadByValue(
                context,
                groupBy,
                new Estimate(hot, cold.plusEvenly(hot.stream().mapToDouble(HotKey::rows).sum())))
            : salt(context);
    return spread
        .pinning(skew.reducers())
        .adding(AddedShuffle.merging(groupBy, mergers))
        .raisingPartitionLimit(context.partitionLimit().raisedFor(mergers));
  }

  private static ShufflePlan salt(RuleContext context) {
    SaltLayout layout =
        SaltLayout.plan(context.skew, new SaltConstraints(new boolean[] {true}, true, 0, 0));
    return context
        .planWith(SaltRouting.estimateOf(context, layout))
        .tapping(SaltRouting.taps(context, layout));
  }

  private static ShufflePlan spreadByValue(
      RuleContext context, GroupBy groupBy, Estimate estimate) {
    int[] hashes =
        context.shuffle.hasAKey()
            ? estimate.keys.stream().mapToInt(HotKey::hash).toArray()
            : new int[0];
    boolean ignoresRepeats =
        groupBy.desc.getMode() == GroupByDesc.Mode.MERGEPARTIAL
            || HiveCompat.aggregations(groupBy.desc).stream()
                .allMatch(AggregationDesc::getDistinct);
    return context
        .planWith(estimate)
        .tapping(
            Tap.onEach(
                context.shuffle.sinks(),
                sink -> new DistinctSpreader(hashes, sink.sinkDesc(), ignoresRepeats)));
  }
}
