package io.unskew.pass;

import io.unskew.remedy.Proposal;
import io.unskew.rewrite.vector.JoinTail;
import io.unskew.remedy.RuleContext;
import io.unskew.rewrite.JoinShape;
import io.unskew.remedy.salt.SaltRouting;
import io.unskew.balance.KeyCensus;
import io.unskew.rewrite.lower.Edit;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.exec.blocksort.RowPacker;
import io.unskew.exec.hashjoin.HashJoin;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;

/**
 * Makes the rows that a remedy leaves in the shuffle cheaper. They travel in blocks to a hash join,
 * and are sorted only where what follows gains from the key's order.
 *
 * <pre>
 *   orders --- sink -\                         orders --- Row Packer - sink -\
 *                     merge join - tail  =&gt;                                   hash join - tail
 *   products - sink -/                         products - Row Packer - sink -/
 * </pre>
 */
public final class JoinByHash {

  /** An estimate must put the big side so far ahead before a table is built of the other. */
  private static final double CLEARLY_LARGER = 4;

  private JoinByHash() {}

  /** For a join that is only watched, whose sides may be known from estimates alone. */
  public static Proposal afterWatch(Proposal watch, RuleContext context) throws Refused {
    KeyCensus census = context.skew.census();
    double big = census.rows(census.largestInput());
    Refusal.NO_GAIN.unless(
        context.shuffle.isJoin()
            && big >= context.limits.minRows
            && big >= CLEARLY_LARGER * (census.rows() - big));
    return after(watch, context);
  }

  /** The proposal must pin the join's reducers. */
  public static Proposal after(Proposal remedy, RuleContext context) throws Refused {
    Shuffle join = context.shuffle;
    Refusal.HASH_JOIN_OFF.unless(context.limits.maxHashTableBytes > 0);

    Refusal.MANY_INPUTS.unless(join.inputs().size() == 2);
    JoinShape shape = new JoinShape(join, context.skew.census().largestInput(), true);
    Refusal.MULTIPLIES.unless(!context.skew.multiplies() || !shape.hasFurtherConditions());
    Refusal.LLAP.unless(context.limits.jarIsOnLlap || !join.node().work().getLlapMode());
    Refusal.SMALL_SIDE_KEPT.unless(join.consumer().maySpread(shape.big.position()));

    Refusal.SMALL_SIDE_KEPT.unless(!remedy.caveats.reducersCooperate);
    Refusal.ORDER_MATTERS.unless(
        join.consumer().operators().stream()
            .map(Operator::getConf)
            .allMatch(JoinByHash::ignoresOrder));

    boolean inKeyOrder =
        join.writes().compressByOrder()
            || PartialGroups.needKeyOrder(join, shape.big.position(), remedy.loads.fullest());
    return remedy.followedBy(
        () -> edits(context, shape, remedy.partitions, inKeyOrder),
        inKeyOrder ? Proposal.COST_OF_A_ROW_IN_KEY_ORDER : 1);
  }

  /** The rows come in the order of their fetching, which differs when a task reruns. */
  private static boolean ignoresOrder(OperatorDesc desc) {
    return !Expressions.dealsAtRandom(desc)
        && Expressions.decidingFor(desc).stream().noneMatch(Expressions::hasState);
  }

  private static List<Edit> edits(RuleContext context, JoinShape shape, int partitions, boolean inKeyOrder)
      throws HiveException, IOException {
    PlanNode join = context.shuffle.node();
    HashJoin.Desc desc =
        new HashJoin.Desc(
            TezGraph.inputName(join.work(), shape.big.position()),
            TezGraph.inputName(join.work(), shape.dimension.position()));
    desc.maxBytes = context.limits.maxHashTableBytes;
    desc.inKeyOrder = inKeyOrder;
    desc.multiplies = context.skew.multiplies();
    desc.explain(
        shape.kind().word()
            + " join of "
            + desc.bigFrom
            + " with "
            + desc.dimensionFrom
            + (inKeyOrder ? ", in the key's order" : ""));
    HashJoin hashJoin = new HashJoin(join.operator(), desc);

    List<Edit> edits = SaltRouting.inBlocks(context, new RowPacker.Desc(partitions, false));
    edits.add(JoinTail.insteadOfHives(hashJoin, shape, context.conf));
    return edits;
  }
}
