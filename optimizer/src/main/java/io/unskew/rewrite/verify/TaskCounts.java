package io.unskew.rewrite.verify;

import io.unskew.exec.Trait;
import io.unskew.hive.CounterLimit;
import io.unskew.hive.TezSettings;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.BaseWork;

/**
 * A vertex's task count may change only if every vertex that reads it waits for that, and must not
 * change where the plan counts on it.
 */
final class TaskCounts implements Verifier.Check {
  @Override
  public void check(ShufflePlan plan, QueryContext query) throws Refused {
    BaseWork vertex = plan.shuffle.node().work();
    // A join's own preconditions already hold for a count that is fixed before the job.
    boolean reshapes =
        plan.addedShuffle().isPresent()
            || (plan.pinnedReducers().isPresent() && !plan.shuffle.isJoin());
    if (reshapes || plan.manager().isPresent()) {
      Refusal.NEXT_VERTEX_CANNOT_WAIT.unless(plan.shuffle.graph().mayChangeItsTasks(vertex));
    }
    if (reshapes) {
      // A DISTRIBUTE BY that sorts nothing has an unsorted edge.
      Refusal.UNKNOWN_SHAPE.unless(
          plan.shuffle.graph().hasOnlySortedShuffles(vertex)
              || (!plan.addedShuffle().isPresent()
                  && plan.shuffle.graph().hasOneUnsortedShuffle(vertex)),
          "an edge that is no sorted shuffle");
    }
    // Two copies of a row would meet in a merged task.
    boolean staysApart =
        plan.pinnedReducers().isPresent()
            && plan.manager().map(own -> own.constraints().neverMerges()).orElse(true);
    Refusal.UNKNOWN_SHAPE.unless(
        staysApart
            || !(plan.has(Trait.COPIES_ROWS)
                || plan.has(Trait.DIVIDES_KEYS)
                || plan.has(Trait.DIVERTS_ROWS)),
        "reducers that Tez may merge");
    // A finisher's reducers count on each other.
    Refusal.HOT_SIDE_STAYS_TOGETHER.unless(
        !plan.finisher().isPresent() || !plan.manager().isPresent());
    int edges = addedEdges(plan);
    Refusal.COUNTER_LIMIT.unless(
        edges == 0
            || new CounterLimit(new TezSettings(query.conf)).allows(plan.shuffle.graph(), edges));
  }

  private static int addedEdges(ShufflePlan plan) {
    long toAnAddedVertex = plan.addedShuffle().isPresent() ? 1 : 0;
    long ofACopiedTail =
        !plan.has(Trait.DIVERTS_ROWS)
            ? 0
            : toAnAddedVertex
                + plan.shuffle.consumer().retainedTail().stream()
                    .filter(Operator::getIsReduceSink)
                    .count();
    return (int)
        (toAnAddedVertex
            + ofACopiedTail
            + plan.taps().stream().filter(tap -> tap.broadcastsTo.isPresent()).count());
  }
}
