package io.unskew.hive;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;

/** Tez's own settings: the session's, or else those in tez-site.xml. */
public final class TezSettings {
  private static final String MANAGER = "tez.shuffle-vertex-manager.";

  /** A stripe of ORC, by default. */
  private static final int LEAST_BYTES_OF_A_CUT_FILE = 64 << 20;

  private final HiveConf session;
  private final Configuration tezSite = new Configuration(false);

  public TezSettings(HiveConf session) {
    this.session = session;
    tezSite.addResource("tez-site.xml");
  }

  /** The input that a scan task gets at least, if the table has so much. */
  public long leastSplitBytes() {
    return Long.parseLong(get("tez.grouping.min-size", Long.toString(50L << 20)));
  }

  /** The part of a shuffle's source tasks after which Tez has started all reducers. */
  public float startsAllReducersAt() {
    return Math.max(0, Math.min(1, Float.parseFloat(get(MANAGER + "max-src-fraction", "0.75"))));
  }

  /** Whether Tez merges the partitions of every vertex, also where Hive does not ask for it. */
  public boolean mergesPartitions() {
    return Boolean.parseBoolean(get(MANAGER + "enable.auto-parallel", ""));
  }

  public int fewestMergedTasks() {
    return Integer.parseInt(get(MANAGER + "min-task-parallelism", "1"));
  }

  public long bytesOfAMergedTask() {
    return Long.parseLong(get(MANAGER + "desired-task-input-size", Long.toString(100L << 20)));
  }

  /**
   * A master in this JVM has only Hive's own class path, and one that Hive did not start gets no
   * jar from it.
   */
  public boolean masterCanLoad(Class<?> type) {
    return runsInThisProcess()
        ? Operator.class.getClassLoader().getResource(type.getName().replace('.', '/') + ".class")
            != null
        : !Boolean.parseBoolean(get("hive.server2.tez.use.external.sessions", ""));
  }

  /** Whether the application master and all tasks do. */
  public boolean runsInThisProcess() {
    return Boolean.parseBoolean(get("tez.local.mode", ""));
  }

  /**
   * A high estimate of the tasks that scan so many files. Tez groups small splits, and Hive cuts
   * large files.
   */
  public double scanTasks(double files, double bytes) {
    double splits = files + Math.floor(bytes / LEAST_BYTES_OF_A_CUT_FILE);
    return Math.max(1, Math.min(splits, Math.ceil(bytes / Math.max(1, leastSplitBytes()))));
  }

  String get(String name, String otherwise) {
    return session.getTrimmed(name, tezSite.getTrimmed(name, otherwise));
  }
}
