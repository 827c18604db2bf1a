package io.unskew.pass;

import io.unskew.remedy.Proposal;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.lower.BeginReducerWith;
import io.unskew.rewrite.lower.Edit;
import io.unskew.exec.blocksort.BlockSorter;
import io.unskew.exec.blocksort.RowPacker;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/**
 * Makes the rows that a remedy leaves in the shuffle of a window, an aggregation or a write
 * cheaper. Tez would sort them in every source task, and merge them twice. Instead they travel in
 * blocks, and are sorted once.
 *
 * <pre>
 *   scan - sink - window   =&gt;   scan - Row Packer - sink - Block Sorter - window
 * </pre>
 */
public final class SortInReducers {
  private SortInReducers() {}

  /** A shuffle that may well be even keeps Tez's sort. */
  public static Proposal afterPrecaution(Proposal precaution, RuleContext context) throws Refused {
    Refusal.NO_GAIN.unless(context.skew.isSkewed());
    return after(precaution, context);
  }

  public static Proposal after(Proposal remedy, RuleContext context) throws Refused {
    BaseWork reducer = context.shuffle.node().work();
    Refusal.HASH_JOIN_OFF.unless(context.limits.maxHashTableBytes > 0);
    Refusal.LLAP.unless(context.limits.jarIsOnLlap || !reducer.getLlapMode());
    Refusal.UNKNOWN_SHAPE.unless(
        reducer instanceof ReduceWork
            && context.graph().hasOnlySortedShuffles(reducer)
            && context.graph().shuffleInputsOf(reducer).size() == 1);
    String from = context.graph().shuffleInputsOf(reducer).get(0);
    return remedy.followedBy(
        () -> {
          List<Edit> edits = SaltRouting.inBlocks(context, new RowPacker.Desc(remedy.partitions, true));
          BlockSorter.Desc sort = new BlockSorter.Desc(from, context.limits.maxHashTableBytes);
          edits.add(
              new BeginReducerWith(
                  (ReduceWork) reducer, new BlockSorter(context.shuffle.node().operator(), sort)));
          return edits;
        },
        Proposal.COST_OF_A_ROW_IN_KEY_ORDER);
  }
}
