package io.unskew.rule;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.Freedom;
import io.unskew.balance.HotKey;
import io.unskew.balance.Layout;
import io.unskew.balance.Loads;
import io.unskew.edit.DivideAggregation;
import io.unskew.edit.Edit;
import io.unskew.edit.PinReducers;
import io.unskew.edit.TapSink;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Groups;
import io.unskew.plan.Guards;
import io.unskew.plan.Shuffle;
import io.unskew.runtime.route.DistinctSpreader;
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
public final class SplitGroups implements Rule {
  @Override
  public Remedy remedy() {
    return new Remedy("stages", "Hot rows are aggregated on many reducers, and then merged");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer().purpose() == Purpose.AGGREGATION
        && !shuffle.sinks().stream().allMatch(Groups::sendsOneRowOfEachKey);
  }

  @Override
  public Proposal propose(Case at) throws Refused {
    TezGraph graph = at.graph();
    Groups groups = new Groups(at.shuffle);
    Guards.checkWhatFollows(at.shuffle, groups.operator, at.query);
    // Some partial results are structs.
    Refusal.AGGREGATE_CANNOT_MERGE.unless(
        !at.shuffle.node().work().getVectorMode() || HiveSettings.vectorizesStructs(at.conf));
    Refusal.LLAP.unless(at.limits.jarIsOnLlap || !at.shuffle.node().work().getLlapMode());
    List<HotKey> hot = at.skew.keys().stream().filter(at.skew::isHot).collect(toList());
    Loads cold = at.skew.census().without(hot, at.skew.reducers(), IntUnaryOperator.identity());
    double hotRows = hot.stream().mapToDouble(HotKey::rows).sum();
    // At most one row goes on for each cold one, and mostly far fewer. But a task that writes
    // dynamic partitions holds a writer for each.
    double part =
        at.shuffle.writes().dynamicPartitions().isEmpty() ? cold.total() / at.skew.load() / 2 : 1;
    int mergers = (int) Math.ceil(Math.max(1, at.skew.before().reducers() * part));
    Edit divide =
        new DivideAggregation(graph, at.shuffle.node(), groups.operator, mergers, at.conf);
    Proposal proposal;
    if (groups.hasDistinctValues) {
      Refusal.ROWS_MAY_DIFFER.unless(at.shuffle.repeatsKeys());
      proposal =
          new Proposal(hot, cold.plusEvenly(hotRows), 0, () -> spreadByValue(at, groups, hot));
    } else {
      Layout layout = Layout.plan(at.skew, new Freedom(new boolean[] {true}, true, 0, 0));
      proposal =
          new Proposal(layout.keys(), layout.loads(), 0, () -> Routing.of(at, layout))
              .with(Caveats.dependingOnTasks(Routing.dependsOnTasks(at, layout)));
    }
    Refusal.NO_GAIN.unless(at.skew.isRelievedBy(proposal.loads));
    return PartitionLimit.raisedFor(proposal, mergers, at)
        .followedBy(
            () -> Arrays.asList(new PinReducers(at.shuffle, at.skew.reducers(), at.conf), divide));
  }

  private static List<Edit> spreadByValue(Case at, Groups groups, List<HotKey> hot) {
    int[] hashes =
        at.shuffle.hasAKey() ? hot.stream().mapToInt(HotKey::hash).toArray() : new int[0];
    boolean ignoresRepeats =
        groups.desc.getMode() == GroupByDesc.Mode.MERGEPARTIAL
            || HiveCompat.aggregations(groups.desc).stream().allMatch(AggregationDesc::getDistinct);
    return at.shuffle.sinks().stream()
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
