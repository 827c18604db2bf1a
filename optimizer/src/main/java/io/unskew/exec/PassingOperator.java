package io.unskew.exec;

import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** An added operator that hands rows and batches on unread, to its only child. */
public abstract class PassingOperator<D extends ExplainedDesc> extends AddedOperator<D> {
  private static final long serialVersionUID = 1L;

  protected PassingOperator() {}

  protected PassingOperator(String kind, Operator<?> next, D desc) {
    super(kind, next, desc);
  }

  @Override
  public final void process(Object rows, int tag) throws HiveException {
    childOperatorsArray[0].process(rows, 0);
  }

  @Override
  public final void setNextVectorBatchGroupStatus(boolean isLastOfItsKey) throws HiveException {
    childOperatorsArray[0].setNextVectorBatchGroupStatus(isLastOfItsKey);
  }
}
