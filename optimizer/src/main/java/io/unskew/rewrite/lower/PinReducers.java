package io.unskew.rewrite.lower;

import io.unskew.plan.Shuffle;
import org.apache.hadoop.hive.conf.HiveConf;

/**
 * Fixes a shuffle's reducer count. Two copies of a row would meet if the engine merged partitions.
 */
public final class PinReducers implements Edit {
  private final Shuffle shuffle;
  private final int reducers;
  private final HiveConf conf;

  public PinReducers(Shuffle shuffle, int reducers, HiveConf conf) {
    this.shuffle = shuffle;
    this.reducers = reducers;
    this.conf = conf;
  }

  @Override
  public void apply() {
    shuffle.stage().pin(shuffle.node(), reducers, conf);
  }
}
