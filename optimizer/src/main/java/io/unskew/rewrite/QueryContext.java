package io.unskew.rewrite;

import io.unskew.balance.AdminLimits;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;

/** What the rules need to know of the statement that they serve. */
public final class QueryContext {
  public final HiveConf conf;
  public final QueryProperties query;
  public final AdminLimits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  public final SessionOptions wishes;
  public final Storage storage;

  public QueryContext(
      HiveConf conf,
      QueryProperties query,
      AdminLimits limits,
      Path scratch,
      SessionOptions wishes,
      Storage storage) {
    this.storage = storage;
    this.conf = conf;
    this.query = query;
    this.limits = limits;
    this.scratch = scratch;
    this.wishes = wishes;
  }
}
