package io.unskew.exec;

import static java.util.Collections.singletonList;

import io.unskew.hive.Wiring;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.mr.ExecMapper;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.api.OperatorType;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.primitive.PrimitiveObjectInspectorFactory;

/** An operator that Unskew adds to a plan. */
public abstract class AddedOperator<D extends ExplainedDesc> extends Operator<D> {
  private static final long serialVersionUID = 1L;

  private String kind = "";

  /** For Kryo. */
  protected AddedOperator() {}

  /** User-level EXPLAIN takes an id that starts with RS, MAPJOIN or MERGEJOIN for Hive's own. */
  protected AddedOperator(String kind, Operator<?> beside, D desc) {
    this.kind = kind;
    this.cContext = beside.getCompilationOpContext();
    this.id = beside.getIdentifier();
    this.operatorId = kind + "_" + id;
    setConf(desc);
    setSchema(beside.getSchema());
  }

  @Override
  public String getName() {
    return kind;
  }

  @Override
  public final OperatorType getType() {
    return OperatorType.FORWARD;
  }

  /** At the end of a task, this operator reports for all that are below it. */
  @Override
  public final void preorderMap(OperatorFunc visitor) {
    if (visitor instanceof ExecMapper.ReportStats) {
      visitor.func(this);
    } else {
      super.preorderMap(visitor);
    }
  }

  /**
   * A query fails past 120 counters, and Hive spends one on the rows of each operator. Leaving out
   * those below makes room for Unskew's own, so a changed plan never has more than Hive's.
   */
  @Override
  public final Map<String, Long> getStats() {
    Map<String, Long> stats = new HashMap<>();
    for (Operator<?> operator : Wiring.below(this)) {
      if (!(operator instanceof AddedOperator)) {
        operator.getStats().forEach((name, value) -> stats.merge(name, value, Long::sum));
      }
    }
    stats.keySet().removeIf(name -> name.startsWith("RECORDS_OUT_OPERATOR"));
    if (countsItsRows()) {
      super.getStats()
          .forEach(
              (name, value) -> {
                if (name.startsWith("RECORDS_OUT_OPERATOR")) {
                  stats.put(name, value);
                }
              });
    }
    return stats;
  }

  protected boolean countsItsRows() {
    return false;
  }

  /** This operator, and those of Unskew's that come with it. */
  public final List<AddedOperator<?>> withThoseAddedBelow() {
    List<AddedOperator<?>> all = new ArrayList<>(singletonList(this));
    Wiring.below(this).stream()
        .filter(AddedOperator.class::isInstance)
        .forEach(each -> all.add((AddedOperator<?>) each));
    return all;
  }

  protected static int taskIndex(Configuration task) {
    return task.getInt("mapred.task.partition", 0);
  }

  /** Each distinct counter must be paid for by an operator of Hive's below an added one. */
  protected final void count(String counter, long rows) {
    if (reporter != null && rows > 0) {
      reporter.incrCounter("Unskew", counter, rows);
    }
  }

  /**
   * Runs a copy of this operator in the server, without those below it. A linkage error inside a
   * container would fail the query; here it only leaves the plan as it was.
   */
  public final void rehearse() throws HiveException, IOException {
    AddedOperator<?> copy = (AddedOperator<?>) Wiring.copy(this);
    copy.setChildOperators(new ArrayList<>());
    // Under EXPLAIN ANALYZE it would publish its count as it closes.
    copy.getConf().setRuntimeStatsTmpDir(null);
    copy.initialize(
        new Configuration(false),
        new ObjectInspector[] {PrimitiveObjectInspectorFactory.writableVoidObjectInspector});
    copy.processMadeUpRows();
    copy.close(true);
  }

  /** Takes the paths that rows would take. Only a copy is asked to. */
  protected void processMadeUpRows() throws HiveException, IOException {}
}
