package io.unskew.remedy.salt.task;

import io.unskew.balance.Route;
import io.unskew.exec.ExplainedDesc;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;

/** The routes of one sink. The subclasses differ only in the name that EXPLAIN shows. */
public abstract class RoutingStage extends ExplainedDesc {
  private static final long serialVersionUID = 1L;

  final Route[] routes;
  final Salt salt;

  /** Whether the keys without a route get a new hash. All sinks of a join agree on it. */
  final boolean rehashes;

  boolean keepsArrivalOrder;
  boolean marksCopies;

  /** For a side whose unmatched rows an outer join keeps; see {@link CopyMarks}. */
  public final void markCopies() {
    marksCopies = true;
  }

  /** Only for a merge join on Tez; see {@link ArrivalOrder}. */
  public final void keepArrivalOrder() {
    keepsArrivalOrder = true;
  }

  private RoutingStage(List<Route> routes, Salt salt, boolean rehashes) {
    this.routes = routes.toArray(new Route[0]);
    this.salt = salt;
    this.rehashes = rehashes;
  }

  /** On a side whose hot rows are divided among reducers. */
  @Explain(
      displayName = "Salted Reduce Sink",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Salted extends RoutingStage {
    private static final long serialVersionUID = 1L;

    public Salted(List<Route> routes, Salt salt, boolean rehashes) {
      super(routes, salt, rehashes);
    }
  }

  /** On a side whose rows follow the other side's hot rows. */
  @Explain(
      displayName = "Dimension Replication",
      explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
      vectorization = Vectorization.OPERATOR_PATH)
  public static final class Replicated extends RoutingStage {
    private static final long serialVersionUID = 1L;

    public Replicated(List<Route> routes, Salt salt, boolean rehashes) {
      super(routes, salt, rehashes);
    }
  }
}
