package io.unskew.rule;

import io.unskew.edit.BeginReducerWith;
import io.unskew.edit.Edit;
import io.unskew.runtime.block.BlockSorter;
import io.unskew.runtime.block.RowPacker;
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
  public static Proposal afterPrecaution(Proposal precaution, Case at) throws Refused {
    Refusal.NO_GAIN.unless(at.skew.isSkewed());
    return after(precaution, at);
  }

  public static Proposal after(Proposal remedy, Case at) throws Refused {
    BaseWork reducer = at.shuffle.node().work();
    Refusal.HASH_JOIN_OFF.unless(at.limits.maxHashTableBytes > 0);
    Refusal.LLAP.unless(at.limits.jarIsOnLlap || !reducer.getLlapMode());
    Refusal.UNKNOWN_SHAPE.unless(
        reducer instanceof ReduceWork
            && at.graph().hasOnlySortedShuffles(reducer)
            && at.graph().shuffleInputsOf(reducer).size() == 1);
    String from = at.graph().shuffleInputsOf(reducer).get(0);
    return remedy.followedBy(
        () -> {
          List<Edit> edits = Routing.inBlocks(at, new RowPacker.Desc(remedy.partitions, true));
          BlockSorter.Desc sort = new BlockSorter.Desc(from, at.limits.maxHashTableBytes);
          edits.add(
              new BeginReducerWith(
                  (ReduceWork) reducer, new BlockSorter(at.shuffle.node().operator(), sort)));
          return edits;
        },
        Proposal.COST_OF_A_ROW_IN_KEY_ORDER);
  }
}
