package io.unskew.rule;

import io.unskew.balance.Loads;
import io.unskew.edit.Edit;
import io.unskew.edit.InsertOperator;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Groups;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.runtime.Relay;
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
        && shuffle.sinks().stream().allMatch(Groups::sendsOneRowOfEachKey);
  }

  @Override
  public Proposal propose(Case at) throws Refused {
    Loads loads =
        at.skew
            .census()
            .without(at.skew.keys(), at.skew.before().reducers(), IntUnaryOperator.identity());
    Refusal.AGGREGATED_FIRST.unless(
        loads.total() / at.skew.load() > Groups.leastReduction(at.shuffle, at.conf));
    return new Proposal(at.skew.keys(), loads, 0, () -> edits(at))
        .with(Caveats.dependingOnTasks(true))
        .inHivesPartitions(at);
  }

  private static List<Edit> edits(Case at) {
    List<Edit> edits = new ArrayList<>();
    for (PlanNode sink : at.shuffle.sinks()) {
      Operator<?> partial = sink.source();
      edits.add(InsertOperator.above(partial, new Relay(partial, new Relay.Desc(true))));
      edits.add(
          () ->
              HiveCompat.setLeastReduction(
                  (GroupByDesc) partial.getConf(), HiveSettings.NEVER_GIVE_UP));
    }
    return edits;
  }
}
