package io.unskew.pass;

import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import io.unskew.remedy.Pass;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.AddedShuffle;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Reason;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Gives the GROUP BY or window in a join's own reducer a shuffle of its own, so that the join's
 * rows may move.
 *
 * <pre>
 *   join - group by - tail   =&gt;   join - partial group by - sink - group by - tail
 * </pre>
 */
public final class RegroupTail implements Pass {
  /**
   * A window's new shuffle is as skewed as the join's was. Without a remedy of its own, the
   * straggler would only move.
   */
  public interface Lookahead {
    Optional<Reason> obstacleToCuring(Shuffle join, AddedShuffle window)
        throws HiveException, IOException;
  }

  private final Lookahead lookahead;

  public RegroupTail(Lookahead lookahead) {
    this.lookahead = lookahead;
  }

  @Override
  public Rewrite name() {
    return Rewrite.REGROUP;
  }

  @Override
  public boolean appliesTo(ShufflePlan plan, RuleContext context) {
    return plan.shuffle.isJoin()
        && plan.shuffle.consumer().needsAFurtherVertex()
        && !plan.isPrecaution();
  }

  @Override
  public boolean isRequired() {
    return true;
  }

  @Override
  public ShufflePlan apply(ShufflePlan plan, RuleContext context)
      throws Refused, HiveException, IOException {
    // The rows of one join key would go to many writers.
    Refusal.SMALL_FILES.unless(plan.shuffle.writes().dynamicPartitions().isEmpty());
    AddedShuffle added =
        AddedShuffle.before(
            Join.of(plan.shuffle).keyedTail().get(), context.skew.before().reducers());
    if (added.window.isPresent()) {
      Optional<Reason> obstacle = lookahead.obstacleToCuring(plan.shuffle, added);
      if (obstacle.isPresent()) {
        throw new Refused(obstacle.get());
      }
    }
    return plan.adding(added);
  }
}
