package io.unskew;

import io.unskew.balance.Limits;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;

/** What the optimizer needs to know of the statement that it serves. */
public final class Statement {
  public final HiveConf conf;
  public final Limits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  /** The remedy that {@code unskew.remedy} names. */
  public final Optional<String> askedFor;

  /**
   * A sample takes time, so a shuffle that no rule serves gets one only if a user asks for
   * verdicts.
   */
  public final boolean samplesWithoutARemedy;

  public Statement(
      HiveConf conf,
      Limits limits,
      Path scratch,
      Optional<String> askedFor,
      boolean samplesWithoutARemedy) {
    this.conf = conf;
    this.limits = limits;
    this.scratch = scratch;
    this.askedFor = askedFor;
    this.samplesWithoutARemedy = samplesWithoutARemedy;
  }
}
