package io.unskew.rewrite;

import io.unskew.balance.AdminLimits;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;

/** What the rules and the verifier know of the statement that they serve. */
public final class QueryContext {
  public final HiveConf conf;
  public final QueryProperties properties;
  public final AdminLimits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  public final SessionOptions options;
  public final Storage storage;

  /** False for an EXPLAIN. */
  public final boolean runs;

  public QueryContext(
      HiveConf conf,
      QueryProperties properties,
      AdminLimits limits,
      Path scratch,
      SessionOptions options,
      Storage storage,
      boolean runs) {
    this.runs = runs;
    this.conf = conf;
    this.properties = properties;
    this.limits = limits;
    this.scratch = scratch;
    this.options = options;
    this.storage = storage;
  }
}
