package io.unskew.rewrite.lower;

import static java.util.stream.Collectors.toList;

import io.unskew.exec.PassThroughOperator;
import io.unskew.hive.AddedVertex;
import io.unskew.hive.Aggregates;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Vectors;
import io.unskew.hive.Wiring;
import io.unskew.plan.Aggregation;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.rewrite.AddedShuffle;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/**
 * Does a reducer's GROUP BY in two phases. The reducer emits partial results, and a new vertex
 * merges them and takes over all that followed. Both stay vectorized if the reducer was, since some
 * functions give other values row by row.
 */
final class MergingVertex {
  private final TezGraph graph;
  private final PlanNode consumer;
  private final Operator<?> groupBy;
  private final int mergers;

  /** Whether the rows of a group may reach the first phase apart. */
  private final boolean byHash;

  private final HiveConf conf;

  MergingVertex(Shuffle shuffle, AddedShuffle added, HiveConf conf) {
    this.graph = shuffle.stage().graph().get();
    this.consumer = shuffle.node();
    this.groupBy = added.operator;
    this.mergers = added.reducers;
    this.byHash = !(shuffle.consumer() instanceof Aggregation);
    this.conf = conf;
  }

  void add() throws HiveException, IOException {
    ReduceWork first = (ReduceWork) consumer.mainWork();
    GroupByDesc partialDesc = (GroupByDesc) Wiring.copyOfDesc(groupBy);
    partialDesc.setRuntimeStatsTmpDir(null);
    List<ColumnInfo> columns = Aggregates.makePartial(partialDesc, byHash);
    int keys = HiveCompat.keys(partialDesc).size();
    List<ExprNodeDesc> sent = columns.stream().map(ExprNodeColumnDesc::new).collect(toList());
    ReduceSinkDesc sinkDesc =
        Aggregates.sinkFor(
            sent.subList(0, keys), sent.subList(keys, sent.size()), keys == 0 ? 1 : mergers);
    Operator<?> partial = Wiring.make(groupBy, partialDesc, columns);
    Wiring.connect(partial, Wiring.make(groupBy, sinkDesc, columns));

    ReduceWork second = AddedVertex.after(first, sinkDesc);
    RowModeCopy copy = new RowModeCopy();
    second.setReducer(copy.tree(groupBy));
    Aggregates.makeFinal((GroupByDesc) second.getReducer().getConf(), sinkDesc);
    second.setDummyOps(copy.dummies());
    first.setDummyOps(new ArrayList<>());
    RowModeCopy kept = new RowModeCopy();
    endIn(partial, first, kept);
    if (first.getVectorMode()
        && !(Vectors.vectorize(first, conf) && Vectors.vectorize(second, conf))) {
      throw new IllegalStateException("Hive does not vectorize both stages of the aggregation");
    }
    kept.takeOver(Wiring.below(first.getReducer()));
    copy.takeOver(Wiring.below(second.getReducer()));
    // The new vertex and operators need counters, which those of the operators below a pass-through
    // operator pay for.
    PassThroughOperator passThrough =
        new PassThroughOperator(second.getReducer(), new PassThroughOperator.Desc(false));
    Wiring.connect(passThrough, second.getReducer());
    second.setReducer(passThrough);
    Operator<?> sink =
        Wiring.below(first.getReducer()).stream()
            .filter(Operator::getIsReduceSink)
            .findFirst()
            .get();
    Wiring.insertAbove(sink, new PassThroughOperator(sink, new PassThroughOperator.Desc(false)));
    AddedVertex.putAfter(consumer.work(), second, graph);
  }

  /** A join keeps its operators; a vectorized reducer needs them in row mode again. */
  private void endIn(Operator<?> partial, ReduceWork first, RowModeCopy copy) {
    if (groupBy.equals(consumer.operator())) {
      first.setReducer(partial);
    } else if (first.getVectorMode()) {
      first.setReducer(copy.tree(consumer.operator()));
      Wiring.replace(copy.of(groupBy), partial);
    } else {
      Wiring.replace(groupBy, partial);
    }
  }
}
