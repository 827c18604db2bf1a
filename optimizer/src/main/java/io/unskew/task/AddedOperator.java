package io.unskew.task;

import java.util.Collections;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.api.OperatorType;

/** An operator that Unskew adds to a plan. */
public abstract class AddedOperator<D extends ExplainedDesc> extends Operator<D> {
  private static final long serialVersionUID = 1L;

  /** For Kryo. */
  AddedOperator() {}

  /** User-level EXPLAIN takes an id that starts with RS, MAPJOIN or MERGEJOIN for Hive's own. */
  AddedOperator(String kind, Operator<?> beside, D desc) {
    this.cContext = beside.getCompilationOpContext();
    this.id = beside.getIdentifier();
    this.operatorId = kind + "_" + id;
    setConf(desc);
    setSchema(beside.getSchema());
  }

  @Override
  public final OperatorType getType() {
    return OperatorType.FORWARD;
  }

  /** Hive would make a counter of each operator's rows, and Tez fails a query that has too many. */
  @Override
  public final Map<String, Long> getStats() {
    return Collections.emptyMap();
  }

  static int taskIndex(Configuration task) {
    return task.getInt("mapred.task.partition", 0);
  }

  final void count(String counter, long rows) {
    if (reporter != null && rows > 0) {
      reporter.incrCounter("Unskew", counter, rows);
    }
  }
}
