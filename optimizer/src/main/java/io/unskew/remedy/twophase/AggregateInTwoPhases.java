package io.unskew.remedy.twophase;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.Rule;
import io.unskew.remedy.PartitionLimit;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.SaltConstraints;
import io.unskew.balance.HotKey;
import io.unskew.balance.SaltLayout;
import io.unskew.balance.LoadEstimate;
import io.unskew.rewrite.lower.DivideAggregation;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.PinReducers;
import io.unskew.rewrite.lower.TapSink;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.plan.GroupBy;
import io.unskew.rewrite.verify.Preconditions;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.twophase.task.DistinctSpreader;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/**
 * Divides a hot group of a DISTINCT, or of a GROUP BY that aggregates nothing before its shuffle,
 * among the reducers. They emit partial results, which a new vertex merges.
 *
 * <pre>
 *   scan - sink - group by - tail   =&gt;   scan - Distinct Spreader - sink - partial group by - sink - group by - tail
 * </pre>
 */
public final class AggregateInTwoPhases implements Rule {
  @Override
  public Remedy remedy() {
    return new Remedy("stages", "Hot rows are aggregated on many reducers, and then merged");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer().purpose() == Purpose.AGGREGATION
        && !shuffle.sinks().stream().allMatch(GroupBy::sendsOneRowOfEachKey);
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    TezGraph graph = context.graph();
    GroupBy groups = new GroupBy(context.shuffle);
    Preconditions.checkWhatFollows(context.shuffle, groups.operator, context.query);
    // Some partial results are structs.
    Refusal.AGGREGATE_CANNOT_MERGE.unless(
        !context.shuffle.node().work().getVectorMode() || HiveSettings.vectorizesStructs(context.conf));
    Refusal.LLAP.unless(context.limits.jarIsOnLlap || !context.shuffle.node().work().getLlapMode());
    List<HotKey> hot = context.skew.keys().stream().filter(context.skew::isHot).collect(toList());
    LoadEstimate cold = context.skew.census().without(hot, context.skew.reducers(), IntUnaryOperator.identity());
    double hotRows = hot.stream().mapToDouble(HotKey::rows).sum();
    // At most one row goes on for each cold one, and mostly far fewer. But a task that writes
    // dynamic partitions holds a writer for each.
    double part =
        context.shuffle.writes().dynamicPartitions().isEmpty() ? cold.total() / context.skew.load() / 2 : 1;
    int mergers = (int) Math.ceil(Math.max(1, context.skew.before().reducers() * part));
    Edit divide =
        new DivideAggregation(graph, context.shuffle.node(), groups.operator, mergers, context.conf);
    Proposal proposal;
    if (groups.hasDistinctValues) {
      Refusal.ROWS_MAY_DIFFER.unless(context.shuffle.repeatsKeys());
      proposal =
          new Proposal(hot, cold.plusEvenly(hotRows), 0, () -> spreadByValue(context, groups, hot));
    } else {
      SaltLayout layout = SaltLayout.plan(context.skew, new SaltConstraints(new boolean[] {true}, true, 0, 0));
      proposal =
          new Proposal(layout.keys(), layout.loads(), 0, () -> SaltRouting.of(context, layout))
              .with(Caveats.dependingOnTasks(SaltRouting.dependsOnTasks(context, layout)));
    }
    Refusal.NO_GAIN.unless(context.skew.isRelievedBy(proposal.loads));
    return PartitionLimit.raisedFor(proposal, mergers, context)
        .followedBy(
            () -> Arrays.asList(new PinReducers(context.shuffle, context.skew.reducers(), context.conf), divide));
  }

  private static List<Edit> spreadByValue(RuleContext context, GroupBy groups, List<HotKey> hot) {
    int[] hashes =
        context.shuffle.hasAKey() ? hot.stream().mapToInt(HotKey::hash).toArray() : new int[0];
    boolean ignoresRepeats =
        groups.desc.getMode() == GroupByDesc.Mode.MERGEPARTIAL
            || HiveCompat.aggregations(groups.desc).stream().allMatch(AggregationDesc::getDistinct);
    return context.shuffle.sinks().stream()
        .map(
            sink ->
                new TapSink(
                    sink.operator(),
                    new DistinctSpreader(
                        sink.operator(),
                        new DistinctSpreader.Desc(hashes, sink.sinkDesc(), ignoresRepeats))))
        .collect(toList());
  }
}
