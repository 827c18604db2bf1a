package io.unskew.rewrite.lower;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.AddedVertex;
import io.unskew.hive.Aggregates;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.TezGraph;
import io.unskew.hive.Wiring;
import io.unskew.plan.KeyedTail;
import io.unskew.plan.PlanNode;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * Moves a window out of a join's reducer, with all that follows it, to a vertex of its own.
 *
 * <pre>
 *   join - window - tail   =&gt;   join - sink - select - window - tail
 * </pre>
 */
public final class ShuffleBeforeWindow implements Edit {
  private final TezGraph graph;
  private final PlanNode join;
  private final KeyedTail window;
  private final int reducers;

  public ShuffleBeforeWindow(TezGraph graph, PlanNode join, KeyedTail window, int reducers) {
    this.graph = graph;
    this.join = join;
    this.window = window;
    this.reducers = reducers;
  }

  @Override
  public void apply() {
    Operator<?> last = Wiring.parentOf(window.operator);
    List<ColumnInfo> columns = HiveCompat.columns(last);
    ReduceSinkDesc sinkDesc =
        Aggregates.sinkFor(
            window.partitioning().stream().map(ExprNodeDesc::clone).collect(toList()),
            columns.stream().map(ExprNodeColumnDesc::new).collect(toList()),
            reducers);
    Operator<?> sink = Wiring.make(last, sinkDesc, columns);
    sink.setStatistics(last.getStatistics());
    List<String> names = columns.stream().map(ColumnInfo::getInternalName).collect(toList());
    Operator<?> select =
        Wiring.make(last, new SelectDesc(Aggregates.valuesFrom(sinkDesc), names), columns);
    Wiring.handOverChildren(last, select);
    Wiring.connect(last, sink);

    ReduceWork first = (ReduceWork) join.mainWork();
    ReduceWork second = AddedVertex.after(first, sinkDesc);
    second.setReducer(select);
    second.setDummyOps(Wiring.smallSidesBelow(select));
    first.setDummyOps(new ArrayList<>());
    AddedVertex.putAfter(join.work(), second, graph);
  }
}
