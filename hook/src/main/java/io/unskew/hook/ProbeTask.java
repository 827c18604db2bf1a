package io.unskew.hook;

import io.unskew.hive.AddedTask;
import io.unskew.hive.HiveCompat;
import java.util.function.Supplier;
import org.apache.hadoop.hive.ql.exec.TaskFactory;

/**
 * The stage that runs a {@link Probe}: after authorization, just before the stage that it examines.
 */
public final class ProbeTask extends AddedTask<ProbeWork> {
  private static final long serialVersionUID = 1L;

  private final transient Probe probe;

  ProbeTask(Probe probe) {
    super("Stage-" + TaskFactory.getAndIncrementId(), new ProbeWork());
    this.probe = probe;
  }

  @Override
  public int execute() {
    run(() -> Query.authorized(queryPlan, HiveCompat.scratchFolder(this)));
    return 0;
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

  @Override
  public String getName() {
    return "UNSKEW";
  }
}
