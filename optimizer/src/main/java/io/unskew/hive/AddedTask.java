package io.unskew.hive;

import java.io.Serializable;
import org.apache.hadoop.hive.ql.DriverContext;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.plan.api.StageType;

/** A stage that Unskew adds to a statement. */
public abstract class AddedTask<W extends Serializable> extends Task<W> {
  private static final long serialVersionUID = 1L;

  protected AddedTask(String id, W work) {
    setId(id);
    setWork(work);
  }

  @Override
  public abstract int execute();

  /** Hive 3 calls this form. */
  public final int execute(DriverContext context) {
    return execute();
  }

  /** On the query's own thread, it has the query's user and metastore connection. */
  @Override
  public final boolean canExecuteInParallel() {
    return false;
  }

  @Override
  public final StageType getType() {
    return StageType.DEPENDENCY_COLLECTION;
  }
}
