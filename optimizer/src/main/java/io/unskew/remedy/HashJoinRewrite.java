package io.unskew.remedy;

import static io.unskew.remedy.Remedy.Unsuited.require;
import static java.util.Collections.singletonList;

import io.unskew.decision.KeyCensus;
import io.unskew.decision.Limits;
import io.unskew.decision.Loads;
import io.unskew.hive.TezGraph;
import io.unskew.plan.Expressions;
import io.unskew.plan.JoinInput;
import io.unskew.plan.PartialGroups;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleJoin;
import io.unskew.remedy.Remedy.Unsuited;
import io.unskew.task.HashJoin;
import io.unskew.task.RawSerDe;
import io.unskew.task.Rehearsal;
import io.unskew.task.RowPacker;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;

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
public final class HashJoinRewrite {
  private final JoinShape shape;
  private final long maxBytes;
  private final int reducers;
  private final boolean needsKeyOrder;

  public HashJoinRewrite(ShuffleJoin join, KeyCensus census, Loads loads, Limits limits)
      throws Unsuited {
    maxBytes = limits.maxHashTableBytes;
    reducers = loads.reducers();
    require(maxBytes > 0, "the hash join is switched off");
    shape = new JoinShape(join, census.rows(0) >= census.rows(1) ? 0 : 1, true);
    require(
        limits.jarIsOnLlap || !join.node().work().getLlapMode(),
        "they run on LLAP, and the daemons are not known to have the Unskew jar");
    require(shape.big.isSpreadable(), "it keeps or tests the rows of its smaller side");
    require(
        join.tail().stream().map(Operator::getConf).allMatch(HashJoinRewrite::ignoresOrder),
        "what follows it may depend on the order of its rows");
    needsKeyOrder =
        join.writes().compressByOrder()
            || new PartialGroups(join, shape.big).needKeyOrder(loads.fullest());
  }

  /** The rows come in the order of their fetching, which differs when a task reruns. */
  private static boolean ignoresOrder(OperatorDesc desc) {
    return !Expressions.dealsAtRandom(desc)
        && Expressions.decidingFor(desc).stream().noneMatch(Expressions::hasState);
  }

  /** As {@link Proposal#prepare}. The step must run after the remedy's, which pins the reducers. */
  public Runnable prepare(HiveConf conf) throws HiveException, IOException {
    ShuffleJoin join = shape.join;
    BaseWork vertex = join.node().work();
    String big = TezGraph.inputName(vertex, shape.big.position());
    String dimension = TezGraph.inputName(vertex, shape.dimension.position());
    HashJoin.Desc desc = new HashJoin.Desc(big, dimension);
    desc.maxBytes = maxBytes;
    desc.explain(shape.kind().word() + " join of " + big + " with " + dimension);
    HashJoin hashJoin = new HashJoin(join.node().operator(), desc);
    TailCopy tail = new TailCopy(hashJoin, shape, conf);
    Rehearsal.of(hashJoin);
    tail.replaceTheOriginal();

    List<Runnable> packing = new ArrayList<>();
    for (JoinInput input : join.inputs()) {
      for (PlanNode sink : input.sinks()) {
        RowPacker packer =
            new RowPacker(
                sink.operator(),
                new RowPacker.Desc(reducers, needsKeyOrder && input.equals(shape.big)));
        Rehearsal.of(packer, desc.key, new int[1]);
        packing.add(() -> packer.insertLastBeforeTheShuffle(sink.operator()));
      }
    }
    ReduceWork work = (ReduceWork) join.node().mainWork();
    TableDesc raw = RawSerDe.insteadOf(work.getKeyDesc());
    return () -> {
      packing.forEach(Runnable::run);
      work.setReducer(hashJoin);
      work.setKeyDesc(raw);
      // Hive waits for every tagged input, but reads only those that have a value descriptor.
      work.setTag(0);
      work.getTagToInput().put(0, big);
      work.getTagToInput().put(1, dimension);
      work.setTagToValueDesc(new ArrayList<>(singletonList(raw)));
    };
  }
}
