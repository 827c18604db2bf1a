package io.unskew.hook;

import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.DriverContext;
import org.apache.hadoop.hive.ql.exec.Task;
import org.apache.hadoop.hive.ql.exec.TaskFactory;
import org.apache.hadoop.hive.ql.plan.api.StageType;

/** The stage that runs a {@link Probe}: after authorization, just before the join's own stage. */
public final class ProbeTask extends Task<ProbeWork> {
  private static final long serialVersionUID = 1L;

  private final transient Probe probe;

  ProbeTask(Probe probe) {
    this.probe = probe;
    setId("Stage-" + TaskFactory.getAndIncrementId());
    setWork(new ProbeWork());
  }

  @Override
  public int execute() {
    run(() -> Query.authorized(queryPlan));
    return 0;
  }

  /** Hive 3 calls this form. */
  public int execute(DriverContext context) {
    return execute();
  }

  /** Returns whether there is anything to show. */
  boolean run(Supplier<Query> query) {
    return getWork().show(probe.run(query));
  }

  @Override
  public void shutdown() {
    super.shutdown();
    probe.cancel();
  }

  /** On the query's own thread, it has the query's user and metastore connection. */
  @Override
  public boolean canExecuteInParallel() {
    return false;
  }

  @Override
  public StageType getType() {
    return StageType.DEPENDENCY_COLLECTION;
  }

  @Override
  public String getName() {
    return "UNSKEW";
  }
}
