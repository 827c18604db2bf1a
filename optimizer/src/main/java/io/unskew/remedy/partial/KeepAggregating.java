package io.unskew.remedy.partial;

import io.unskew.remedy.Rule;
import io.unskew.remedy.Proposal;
import io.unskew.remedy.RuleContext;
import io.unskew.balance.LoadEstimate;
import io.unskew.rewrite.lower.Edit;
import io.unskew.rewrite.lower.InsertOperator;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.GroupBy;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.exec.PassThroughOperator;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/**
 * A task stops aggregating before the shuffle when most of its rows are groups of their own. It
 * then sends every row of a hot group too. This keeps it going.
 *
 * <pre>
 *   scan - partial group by - sink    =&gt;    scan - Relay - partial group by that never gives up - sink
 * </pre>
 */
public final class KeepAggregating implements Rule {
  @Override
  public Remedy remedy() {
    return new Remedy(
        "aggregation", "Hot rows are aggregated before the shuffle, where Hive may give that up");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.consumer().purpose() == Purpose.AGGREGATION
        && shuffle.sinks().stream().allMatch(GroupBy::sendsOneRowOfEachKey);
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    LoadEstimate loads =
        context.skew
            .census()
            .without(context.skew.keys(), context.skew.before().reducers(), IntUnaryOperator.identity());
    Refusal.AGGREGATED_FIRST.unless(
        loads.total() / context.skew.load() > GroupBy.leastReduction(context.shuffle, context.conf));
    return new Proposal(context.skew.keys(), loads, 0, () -> edits(context))
        .with(Caveats.dependingOnTasks(true))
        .inHivesPartitions(context);
  }

  private static List<Edit> edits(RuleContext context) {
    List<Edit> edits = new ArrayList<>();
    for (PlanNode sink : context.shuffle.sinks()) {
      Operator<?> partial = sink.source();
      edits.add(InsertOperator.above(partial, new PassThroughOperator(partial, new PassThroughOperator.Desc(true))));
      edits.add(
          () ->
              HiveCompat.setLeastReduction(
                  (GroupByDesc) partial.getConf(), HiveSettings.NEVER_GIVE_UP));
    }
    return edits;
  }
}
