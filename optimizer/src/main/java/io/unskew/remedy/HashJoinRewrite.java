package io.unskew.remedy;

import static io.unskew.remedy.Remedy.Unsuited.require;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import io.unskew.decision.KeyCensus;
import io.unskew.decision.Limits;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleJoin;
import io.unskew.remedy.Remedy.Unsuited;
import io.unskew.task.HashJoin;
import io.unskew.task.RawSerDe;
import io.unskew.task.Rehearsal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.FileSinkOperator;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.BaseWork;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.TableDesc;

/**
 * Makes the rows that a remedy leaves in the shuffle cheaper. A join whose keys are no longer
 * together has nothing after it that needs their order, so its rows need not be sorted.
 *
 * <pre>
 *   orders --- sink - sorted -\                     orders --- sink - unsorted -\
 *                              merge join - tail =&gt;                              hash join - tail
 *   products - sink - sorted -/                     products - sink - unsorted -/
 * </pre>
 *
 * <p>After a salt the dimension stays sorted, because that edge is what pins the reducer count.
 */
public final class HashJoinRewrite {
  private final JoinShape shape;
  private final long maxBytes;

  public HashJoinRewrite(ShuffleJoin join, KeyCensus census, Limits limits) throws Unsuited {
    maxBytes = limits.maxHashTableBytes;
    require(maxBytes > 0, "the hash join is switched off");
    shape = new JoinShape(join, census.rows(0) >= census.rows(1) ? 0 : 1, true);
    require(shape.big.isSpreadable(), "it keeps or tests the rows of its smaller side");
    require(
        join.tail().stream().map(Operator::getConf).allMatch(HashJoinRewrite::ignoresOrder),
        "what follows it may depend on the order of its rows");
  }

  /** The rows come in the order of their fetching, which differs when a task reruns. */
  private static boolean ignoresOrder(OperatorDesc desc) {
    List<ExprNodeDesc> evaluated =
        new ArrayList<>(Expressions.evaluatedBy(desc).orElse(emptyList()));
    if (desc instanceof ReduceSinkDesc) {
      ReduceSinkDesc sink = (ReduceSinkDesc) desc;
      List<ExprNodeDesc> partitioning = HiveCompat.partitionColumns(sink);
      if (partitioning.isEmpty() && sink.getNumReducers() != 1) {
        return false; // Such a sink deals its rows out by a seeded random sequence.
      }
      evaluated.addAll(partitioning);
    }
    return evaluated.stream().noneMatch(Expressions::hasState);
  }

  /** As {@link Proposal#prepare}. The step must run after the remedy's. */
  public Runnable prepare(Proposal remedy, HiveConf conf) throws HiveException, IOException {
    ShuffleJoin join = shape.join;
    BaseWork vertex = join.node().work();
    String big = TezGraph.inputName(vertex, shape.big.position());
    String dimension = TezGraph.inputName(vertex, shape.dimension.position());
    HashJoin.Desc desc = new HashJoin.Desc(dimension);
    desc.maxBytes = maxBytes;
    boolean sortsDimension = remedy.needsReducersApart();
    desc.explain(
        shape.kind().word()
            + " join of "
            + big
            + ", unsorted, with "
            + dimension
            + (sortsDimension ? "" : ", unsorted"));
    HashJoin hashJoin = new HashJoin(join.node().operator(), desc);
    TailCopy.hangBelow(hashJoin, shape, conf);
    Rehearsal.of(hashJoin);
    takeOverTheFiles(hashJoin);

    ReduceWork work = (ReduceWork) join.node().mainWork();
    TableDesc raw = RawSerDe.insteadOf(work.getKeyDesc());
    List<PlanNode> sinks = join.sinks();
    return () -> {
      sinks.forEach(sink -> sink.sinkDesc().setSkipTag(true));
      shape.graph.stopSorting(big, vertex);
      if (!sortsDimension) {
        shape.graph.stopSorting(dimension, vertex);
      }
      work.setReducer(hashJoin);
      work.setKeyDesc(raw);
      // Hive waits for every tagged input, but reads only those that have a value descriptor.
      work.setTag(0);
      work.getTagToInput().put(0, big);
      work.getTagToInput().put(1, dimension);
      work.setTagToValueDesc(new ArrayList<>(singletonList(raw)));
    };
  }

  /** Other tasks of the statement hold the file sinks' descriptors, and learn of files by them. */
  private void takeOverTheFiles(HashJoin hashJoin) {
    for (Operator<?> copy : Wiring.below(hashJoin)) {
      if (copy instanceof FileSinkOperator) {
        ((FileSinkOperator) copy)
            .setConf((FileSinkDesc) TailCopy.originalOf(copy, shape.join).getConf());
      }
    }
  }
}
