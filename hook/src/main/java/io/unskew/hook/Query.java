package io.unskew.hook;

import io.unskew.evidence.Access;
import io.unskew.evidence.Partitions;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import java.util.Collection;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.QueryPlan;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.parse.BaseSemanticAnalyzer;
import org.apache.hadoop.hive.ql.security.authorization.plugin.HiveAuthorizer;
import org.apache.hadoop.hive.ql.session.SessionState;
import org.jspecify.annotations.Nullable;

/** What the optimizer needs to know of the statement that it serves. */
final class Query {
  final QueryProperties properties;
  final Partitions partitions;
  final Access access;

  /** Whether its plan will be run, not just shown. */
  final boolean runs;

  /** A folder that the statement's tasks share. */
  final Path scratch;

  private Query(
      @Nullable QueryProperties properties,
      Collection<ReadEntity> inputs,
      Access access,
      boolean runs,
      Path scratch) {
    this.scratch = scratch;
    this.properties = properties == null ? new QueryProperties() : properties;
    this.partitions = new Partitions(inputs);
    this.access = access;
    this.runs = runs;
  }

  /** A statement that Hive has authorized and is now running. */
  static Query authorized(QueryPlan plan, Path scratch) {
    return new Query(
        plan.getQueryProperties(),
        HiveCompat.inputs(plan),
        accessOfAuthorizedUser(),
        true,
        scratch);
  }

  /** Hive authorizes an EXPLAIN without looking at columns, so the query itself is checked here. */
  static Query explained(BaseSemanticAnalyzer query, String sql) {
    Access access = accessOfAuthorizedUser();
    try {
      if (HiveSettings.authorizes(SessionState.get().getConf()) && !query.skipAuthorization()) {
        HiveCompat.authorize(query, sql);
      }
    } catch (IllegalStateException denied) {
      access = Access.NONE;
    }
    return new Query(
        query.getQueryProperties(),
        HiveCompat.inputs(query),
        access,
        false,
        SessionState.getHDFSSessionPath(SessionState.get().getConf()));
  }

  private static Access accessOfAuthorizedUser() {
    HiveAuthorizer authorizer = SessionState.get().getAuthorizerV2();
    return authorizer != null && authorizer.needTransform()
        ? Access.FILTERED_ROWS
        : Access.ALL_ROWS;
  }
}
