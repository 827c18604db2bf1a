package io.unskew.remedy;

import static java.util.stream.Collectors.toList;

import io.unskew.decision.HotKey;
import io.unskew.decision.Layout;
import io.unskew.decision.Limits;
import io.unskew.decision.Loads;
import io.unskew.decision.Skew;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.JoinInput;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Repeatability;
import io.unskew.plan.ShuffleJoin;
import io.unskew.task.KeyFormat;
import io.unskew.task.Rehearsal;
import io.unskew.task.Route;
import io.unskew.task.RoutingDesc;
import io.unskew.task.RoutingOperator;
import io.unskew.task.Salt;
import java.io.IOException;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.StringJoiner;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * Divides a hot key's rows among reducers, and copies the other side's rows to each of them.
 *
 * <pre>
 *   orders --- sink ---\                orders --- Salted Reduce Sink ----- sink ---\
 *                       join     =&gt;                                                  join
 *   products - sink ---/                products - Dimension Replication -- sink ---/
 * </pre>
 */
public final class SaltRemedy implements Remedy {
  public static final String NAME = "salt";

  private final HiveConf conf;
  private final Limits limits;

  public SaltRemedy(HiveConf conf, Limits limits) {
    this.conf = conf;
    this.limits = limits;
  }

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Proposal propose(ShuffleJoin join, Skew skew) {
    boolean[] spreadable = new boolean[join.inputs().size()];
    join.inputs().forEach(input -> spreadable[input.position()] = input.isSpreadable());
    Layout layout = Layout.plan(skew, spreadable, !join.hasFloatingKey(), limits.maxCopies);
    return new Proposal() {
      @Override
      public List<HotKey> keys() {
        return layout.keys();
      }

      @Override
      public Loads loads() {
        return layout.loads();
      }

      @Override
      public boolean needsReducersApart() {
        return true;
      }

      @Override
      public double cost() {
        return layout.loads().total();
      }

      @Override
      public Runnable prepare() throws HiveException, IOException {
        return SaltRemedy.this.prepare(join, layout);
      }
    };
  }

  private Runnable prepare(ShuffleJoin join, Layout layout) throws HiveException, IOException {
    List<Runnable> steps = new ArrayList<>();
    steps.add(join.stage().pin(join.node(), layout.loads().reducers(), conf));
    steps.add(liftPartitionLimit(join));
    int[] hashes = layout.keys().stream().mapToInt(HotKey::hash).toArray();

    for (JoinInput input : join.inputs()) {
      List<Route> routes = layout.routes(input.position());
      if (routes.isEmpty() && !layout.rehashes()) {
        continue;
      }
      boolean salted = layout.divides(input.position());
      for (PlanNode sink : input.sinks()) {
        Salt salt = saltFor(sink, input.repeatability(sink));
        RoutingDesc desc =
            salted
                ? new RoutingDesc.Salted(routes, salt, layout.rehashes())
                : new RoutingDesc.Replicated(routes, salt, layout.rehashes());
        desc.explain(describe(routes, salt, layout.rehashes()));
        RoutingOperator router = new RoutingOperator(sink.operator(), desc);
        Rehearsal.of(router, new KeyFormat(join), hashes);
        steps.add(() -> Wiring.insertAbove(sink.operator(), router));
      }
    }
    return () -> steps.forEach(Runnable::run);
  }

  /**
   * Where the partition follows the key, a reducer now writes its own partitions and the hot keys'
   * too. Hive's limit for the whole statement still holds.
   */
  private Runnable liftPartitionLimit(ShuffleJoin join) {
    int limit = HiveSettings.maxDynamicPartitions(conf);
    List<DynamicPartitionCtx> partitionings =
        join.tail().stream()
            .map(Operator::getConf)
            .filter(FileSinkDesc.class::isInstance)
            .map(sink -> ((FileSinkDesc) sink).getDynPartCtx())
            .filter(each -> each != null && each.getMaxPartitionsPerNode() < limit)
            .collect(toList());
    return () -> partitionings.forEach(each -> each.setMaxPartitionsPerNode(limit));
  }

  /** The most even salt that is the same in every attempt of a task. */
  private static Salt saltFor(PlanNode sink, Repeatability repeatability) {
    switch (repeatability) {
      case SEQUENCE:
        return Salt.TURNS;
      case ROWS:
        return HiveCompat.valueColumns(sink.sinkDesc()).isEmpty()
            ? Salt.TURNS_PER_KEY
            : Salt.ROW_HASH;
      default:
        return Salt.TASK;
    }
  }

  private static String describe(List<Route> routes, Salt salt, boolean rehashes) {
    IntSummaryStatistics spread =
        routes.stream().mapToInt(Route::choices).filter(n -> n > 1).summaryStatistics();
    IntSummaryStatistics copied =
        routes.stream().mapToInt(Route::copies).filter(n -> n > 1).summaryStatistics();
    long moved = routes.stream().filter(route -> route.choices() * route.copies() == 1).count();
    StringJoiner parts = new StringJoiner("; ");
    if (spread.getCount() > 0) {
      parts.add(
          Words.count(spread.getCount(), "key")
              + " spread over up to "
              + spread.getMax()
              + " reducers "
              + salt.description());
    }
    if (copied.getCount() > 0) {
      parts.add(
          Words.count(copied.getCount(), "key")
              + " copied to up to "
              + copied.getMax()
              + " reducers");
    }
    if (moved > 0) {
      parts.add(Words.count(moved, "key") + " moved to an emptier reducer");
    }
    if (rehashes) {
      parts.add("all other keys rehashed");
    }
    return parts.toString();
  }
}
