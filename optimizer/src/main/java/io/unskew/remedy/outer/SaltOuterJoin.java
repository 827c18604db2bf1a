package io.unskew.remedy.outer;

import static java.util.stream.Collectors.toList;

import io.unskew.balance.SaltLayout;
import io.unskew.plan.Join;
import io.unskew.plan.Shuffle;
import io.unskew.plan.ShuffleInput;
import io.unskew.remedy.Rule;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.salt.SaltJoin;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import io.unskew.verdict.Rewrite;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;

/** Spreads the hot keys of either side of an outer join, with a finisher for the unmatched rows. */
public final class SaltOuterJoin implements Rule {

  @Override
  public Rewrite name() {
    return Rewrite.OUTER_SALT;
  }

  @Override
  public boolean serves(Shuffle shuffle) {
    return shuffle.inputs().size() == 2
        && shuffle.consumer().multiplies()
        && !Join.of(shuffle).desc().isNoOuterJoin();
  }

  @Override
  public ShufflePlan propose(RuleContext context) throws Refused {
    SaltLayout layout =
        SaltLayout.plan(context.skew, SaltJoin.constraintsOf(context, input -> true));
    List<Integer> marked =
        context.shuffle.inputs().stream()
            .filter(input -> SaltRouting.copiesKeptRows(context, layout, input))
            .map(ShuffleInput::position)
            .collect(toList());
    Refusal.NOT_NEEDED.unless(!marked.isEmpty());
    Refusal.NOT_ON_TEZ.unless(context.isOnTez());
    Refusal.ALREADY_HASH_JOIN.unless(context.shuffle.node().desc() instanceof CommonMergeJoinDesc);
    return SaltJoin.planFor(context, layout)
        .finishedBy(new TrackCopies(context.shuffle, marked).finisher(context.query));
  }
}
