package io.unskew.plan;

import io.unskew.hive.HiveSettings;
import org.apache.hadoop.hive.conf.HiveConf;

/** How many reducers a join would get from Hive. */
public final class Reducers {
  private final int fewest;
  private final int most;
  private final boolean fixedByUser;

  public Reducers(int fewest, int most, boolean fixedByUser) {
    this.fewest = fewest;
    this.most = most;
    this.fixedByUser = fixedByUser;
  }

  public static boolean isFixedIn(HiveConf conf) {
    return HiveSettings.fixedReducers(conf) > 0;
  }

  /** Less than {@link #most} only where Tez chooses the count as the job runs. */
  public int fewest() {
    return fewest;
  }

  public int most() {
    return most;
  }

  public boolean isFixedByUser() {
    return fixedByUser;
  }
}
