package org.apache.tez.dag.app.launcher;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;

/**
 * Stands in for Tez's class of this name, which in local mode copies every resource, hive-exec
 * included, before each task. The tasks run in this JVM and need none of them; the copy was three
 * quarters of a small query's time.
 */
public final class TezLocalCacheManager {
  public TezLocalCacheManager(Map<String, ?> resources, Configuration conf) {}

  public void localize() {}

  public void cleanup() {}
}
