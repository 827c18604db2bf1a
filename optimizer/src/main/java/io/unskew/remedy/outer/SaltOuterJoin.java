package io.unskew.remedy.outer;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.Rule;
import io.unskew.remedy.salt.SaltJoin;
import io.unskew.rewrite.SavedRows;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.SaltLayout;
import io.unskew.plan.Expressions;
import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.verdict.Caveats;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Remedy;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * Salts a key that is hot on the side which an outer join fills with NULLs, or in a full outer
 * join. The copied rows are then ones that the join keeps even without a match, so the reducers
 * must agree on which had none.
 *
 * <pre>
 *   customers - sink -\                   customers - Dimension Replication - sink -\
 *                      left join   =&gt;                                                left join - Unmatched Copies
 *   sales ----- sink -/                   sales ----- Salted Reduce Sink ---- sink -/
 * </pre>
 */
public final class SaltOuterJoin implements Rule {
  @Override
  public Remedy remedy() {
    return new Remedy(
        "outer_salt",
        "Hot rows are spread over the reducers, which agree on the rows without a match");
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.isJoin()
        && shuffle.inputs().size() == 2
        && Join.of(shuffle).multiplies()
        && !Join.of(shuffle).desc().isNoOuterJoin();
  }

  @Override
  public Proposal propose(RuleContext context) throws Refused {
    Shuffle join = context.shuffle;
    SaltLayout layout = SaltLayout.plan(context.skew, SaltJoin.freedomOf(context, input -> true));
    List<Integer> marked =
        join.inputs().stream()
            .filter(input -> SaltRouting.copiesKeptRows(context, layout, input))
            .map(ShuffleInput::position)
            .collect(toList());
    Refusal.NOT_NEEDED.unless(!marked.isEmpty());
    context.graph();
    Refusal.ALREADY_HASH_JOIN.unless(Join.of(join).desc() instanceof CommonMergeJoinDesc);
    for (int input : marked) {
      SavedRows.check(context, join.inputs().get(input), layout.copies());
    }
    Refusal.LLAP.unless(context.limits.jarIsOnLlap || !join.node().work().getLlapMode());
    // A reducer's first note stands for all its attempts, so they must all find the same matches.
    List<ExprNodeDesc> conditions = Expressions.filtersOf(Join.of(join).desc());
    Refusal.ROWS_MAY_DIFFER.unless(
        conditions.isEmpty()
            || (conditions.stream().allMatch(Expressions::isPure)
                && join.inputs().stream().allMatch(ShuffleInput::repeatsRows)));
    Proposal salt = SaltJoin.propose(context, layout);
    return salt.followedBy(
            () -> singletonList(new TrackCopies(join, marked, context.scratch, context.limits.maxSavedBytes)))
        .with(
            new Caveats(
                salt.caveats.loadsDependOnTasks,
                salt.caveats.hotKeyStaysWhole,
                salt.caveats.partitionLimit,
                true));
  }
}
