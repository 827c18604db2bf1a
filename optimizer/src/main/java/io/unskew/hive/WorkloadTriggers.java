package io.unskew.hive;

import java.util.List;
import java.util.Locale;
import org.apache.hadoop.hive.ql.exec.tez.TezSessionPoolManager;
import org.apache.hadoop.hive.ql.exec.tez.WorkloadManager;

/** The triggers of the server's resource plan, which can kill a query for its number of tasks. */
public final class WorkloadTriggers {
  private WorkloadTriggers() {}

  /** A managed query's triggers are known only once it has a session, so any may apply. */
  public static boolean mayCountTasks() {
    return WorkloadManager.getInstance() != null
        || ByName.<List<String>>callHidden(
                TezSessionPoolManager.getInstance(), "getTriggerCounterNames")
            .stream()
            .anyMatch(counter -> counter.toUpperCase(Locale.ROOT).endsWith("TOTAL_TASKS"));
  }
}
