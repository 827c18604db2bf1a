package io.unskew.rule;

import io.unskew.balance.Limits;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;

/** What the rules need to know of the statement that they serve. */
public final class Statement {
  public final HiveConf conf;
  public final QueryProperties query;
  public final Limits limits;

  /** A folder that the statement's tasks share. */
  public final Path scratch;

  public final Wishes wishes;
  final Storage storage;

  public Statement(
      HiveConf conf,
      QueryProperties query,
      Limits limits,
      Path scratch,
      Wishes wishes,
      Storage storage) {
    this.storage = storage;
    this.conf = conf;
    this.query = query;
    this.limits = limits;
    this.scratch = scratch;
    this.wishes = wishes;
  }
}
