package io.unskew.remedy.salt.task;

import io.unskew.balance.Route;
import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * The routes of one sink, which a {@link Router} follows. The subclasses differ only in the name
 * that EXPLAIN shows.
 */
public abstract class RoutingStage extends SinkStage {
  private static final long serialVersionUID = 1L;

  final Route[] routes;
  final Salt salt;

  /** Whether the keys without a route get a new hash. All sinks of a join agree on it. */
  final boolean rehashes;

  boolean keepsArrivalOrder;
  boolean marksCopies;

  private RoutingStage(List<Route> routes, Salt salt, boolean rehashes) {
    this.routes = routes.toArray(new Route[0]);
    this.salt = salt;
    this.rehashes = rehashes;
  }

  /** For a side whose unmatched rows an outer join keeps; see {@link CopyMarks}. */
  public final void markCopies() {
    marksCopies = true;
  }

  /** Only for a merge join on Tez; see {@link ArrivalOrder}. */
  public final void keepArrivalOrder() {
    keepsArrivalOrder = true;
  }

  @Override
  public final Set<Trait> traits() {
    Set<Trait> traits = EnumSet.noneOf(Trait.class);
    for (Route route : routes) {
      if (route.choices() > 1) {
        traits.addAll(salt.reads());
      }
      // Nothing needs the rows of a key together that cannot match.
      if (route.choices() > 1 && route.onlyKey == null) {
        traits.add(Trait.DIVIDES_KEYS);
      }
      if (route.copies() > 1) {
        traits.add(Trait.COPIES_ROWS);
      }
      if (route.holdsValues()) {
        traits.add(Trait.HOLDS_VALUES);
      }
    }
    if (rehashes) {
      traits.add(Trait.REHASHES);
    }
    if (marksCopies) {
      traits.add(Trait.MARKS_COPIES);
    }
    return traits;
  }

  @Override
  public final Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Router(this, task.taskIndex(), task::count, next);
  }

  @Override
  protected final void rehearse(Run run) throws IOException {
    sendMadeUpRows(run, new byte[1], Arrays.stream(routes).mapToInt(route -> route.hash).toArray());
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

    @Override
    protected String kind() {
      return "SALT";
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

    @Override
    protected String kind() {
      return "COPY";
    }
  }
}
