package io.unskew.rule;

import io.unskew.balance.Limits;
import io.unskew.balance.Skew;
import io.unskew.plan.Shuffle;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;

/** A skewed shuffle, and what a rule may use to cure it. */
public final class Case {
  public final Shuffle shuffle;
  public final Skew skew;
  public final HiveConf conf;
  public final Limits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  /** The remedy that {@code unskew.remedy} names. */
  public final Optional<String> askedFor;

  public Case(
      Shuffle shuffle,
      Skew skew,
      HiveConf conf,
      Limits limits,
      Path scratch,
      Optional<String> askedFor) {
    this.shuffle = shuffle;
    this.skew = skew;
    this.conf = conf;
    this.limits = limits;
    this.scratch = scratch;
    this.askedFor = askedFor;
  }
}
