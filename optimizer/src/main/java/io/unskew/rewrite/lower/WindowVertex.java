package io.unskew.rewrite.lower;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.hive.AddedVertex;
import io.unskew.hive.Aggregates;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.plan.KeyedTail;
import io.unskew.plan.Shuffle;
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
final class WindowVertex {
  private final Shuffle join;
  private final Operator<?> window;
  private final Operator<?> last;
  private final Operator<?> sink;
  private final Operator<?> select;
  private final ReduceWork second;

  /** Leaves the plan as it is. */
  WindowVertex(Shuffle join, KeyedTail tail, int reducers) {
    this.join = join;
    window = tail.operator;
    last = Wiring.parentOf(window);
    List<ColumnInfo> columns = HiveCompat.columns(last);
    ReduceSinkDesc sinkDesc =
        Aggregates.sinkFor(
            tail.partitioning().stream().map(ExprNodeDesc::clone).collect(toList()),
            columns.stream().map(ExprNodeColumnDesc::new).collect(toList()),
            reducers);
    sink = Wiring.make(last, sinkDesc, columns);
    sink.setStatistics(last.getStatistics());
    List<String> names = columns.stream().map(ColumnInfo::getInternalName).collect(toList());
    select = Wiring.make(last, new SelectDesc(Aggregates.valuesFrom(sinkDesc), names), columns);
    second = AddedVertex.after((ReduceWork) join.node().mainWork(), sinkDesc);
  }

  /**
   * The new sink knows its parent, which does not know it, and the new reducer has a copy of the
   * window.
   */
  Shuffle preview() {
    sink.setParentOperators(new ArrayList<>(singletonList(last)));
    Wiring.connect(select, Wiring.copy(window));
    return join.previewOf(sink, select);
  }

  Shuffle add() {
    Wiring.handOverChildren(last, select);
    Wiring.connect(last, sink);
    second.setReducer(select);
    second.setDummyOps(Wiring.smallSidesBelow(select));
    join.node().mainWork().setDummyOps(new ArrayList<>());
    AddedVertex.putAfter(join.node().work(), second, join.stage().graph().get());
    return join.addedAt(select);
  }
}
