package io.unskew.exec;

import org.apache.hadoop.hive.ql.plan.AbstractOperatorDesc;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;

/** The descriptor of an operator that Unskew adds, with its lines in EXPLAIN. */
public abstract class ExplainedDesc extends AbstractOperatorDesc {
  private static final long serialVersionUID = 1L;

  private String summary = "";

  /** Says what the operator does. It must hold no key value. */
  public final void explain(String summary) {
    this.summary = summary;
  }

  @Explain(
      displayName = "rows",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public final String getSummary() {
    return summary;
  }
}
