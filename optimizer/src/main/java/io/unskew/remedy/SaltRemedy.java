package io.unskew.remedy;

import io.unskew.decision.Freedom;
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
import io.unskew.task.FirstVersion;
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
import java.util.Optional;
import java.util.StringJoiner;
import java.util.UUID;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.CommonMergeJoinDesc;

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

  /** With {@code unskew.min.rows} at its default, a million rows are taken for a file of 16 MB. */
  private static final double BYTES_OF_THE_DEFAULT_FILE = 16_000_000;

  private final HiveConf conf;
  private final Limits limits;
  private final Path scratch;

  /** {@code scratch} is a folder that the statement's tasks share. */
  public SaltRemedy(HiveConf conf, Limits limits, Path scratch) {
    this.conf = conf;
    this.limits = limits;
    this.scratch = scratch;
  }

  @Override
  public String name() {
    return NAME;
  }

  private Freedom freedomFor(ShuffleJoin join) {
    boolean[] spreadable = new boolean[join.inputs().size()];
    for (JoinInput input : join.inputs()) {
      spreadable[input.position()] =
          input.isSpreadable()
              && join.inputs().stream().allMatch(other -> other.equals(input) || canCopy(other));
    }
    // A key may have partitions of its own, each of which gets a file from each part of the key.
    boolean addsFiles = !join.writes().dynamicPartitions().isEmpty();
    double rowsOfAFile =
        limits.minRows * (HiveSettings.smallFileBytes(conf) / BYTES_OF_THE_DEFAULT_FILE);
    return new Freedom(
        spreadable,
        !join.hasFloatingKey() && !addsFiles,
        limits.maxCopies,
        addsFiles ? Math.max(1, rowsOfAFile) : 0);
  }

  private boolean canCopy(JoinInput input) {
    return input.repeatsRows() || FirstVersion.canBeKeptIn(scratch, conf);
  }

  @Override
  public Proposal propose(ShuffleJoin join, Skew skew) {
    Layout layout = Layout.plan(skew, freedomFor(join));
    PartitionLimit partitionLimit = new PartitionLimit(join, layout, conf);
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
      public Optional<String> sideEffect() {
        return partitionLimit.describe();
      }

      @Override
      public double cost() {
        return layout.loads().total();
      }

      @Override
      public Runnable prepare() throws HiveException, IOException {
        return SaltRemedy.this.prepare(join, layout, partitionLimit);
      }
    };
  }

  private Runnable prepare(ShuffleJoin join, Layout layout, PartitionLimit partitionLimit)
      throws HiveException, IOException {
    List<Runnable> steps = new ArrayList<>();
    steps.add(join.stage().pin(join.node(), layout.loads().reducers(), conf));
    steps.add(partitionLimit::raise);
    int[] hashes = layout.keys().stream().mapToInt(HotKey::hash).toArray();

    for (JoinInput input : join.inputs()) {
      List<Route> routes = layout.routes(input.position());
      if (routes.isEmpty() && !layout.rehashes()) {
        continue;
      }
      boolean salted = layout.divides(input.position());
      for (PlanNode sink : input.sinks()) {
        Salt salt = saltFor(sink, input.repeatability(sink), join.writes().compressByOrder());
        RoutingDesc desc =
            salted
                ? new RoutingDesc.Salted(routes, salt, layout.rehashes())
                : new RoutingDesc.Replicated(routes, salt, layout.rehashes());
        boolean keepsFirstVersion =
            !input.repeatsRows() && routes.stream().anyMatch(route -> route.copies() > 1);
        desc.explain(
            describe(routes, salt, layout.rehashes())
                + (keepsFirstVersion ? "; a rerun sends the first attempt's copies" : ""));
        if (join.writes().compressByOrder() && join.desc() instanceof CommonMergeJoinDesc) {
          desc.keepArrivalOrder();
        }
        RoutingOperator router = new RoutingOperator(sink.operator(), desc);
        Rehearsal.of(router, new KeyFormat(join), hashes);
        // Only now, or the rehearsal's rows would be the first version.
        if (keepsFirstVersion) {
          desc.keepFirstVersionIn(new Path(scratch, "unskew-copies-" + UUID.randomUUID()));
        }
        steps.add(() -> Wiring.insertAbove(sink.operator(), router));
      }
    }
    return () -> steps.forEach(Runnable::run);
  }

  /**
   * The most even salt that is the same in every attempt of a task. Rows that are dealt out one by
   * one lose their neighbours, with which they share the values that a written table compresses.
   */
  private static Salt saltFor(PlanNode sink, Repeatability repeatability, boolean keepsNeighbours) {
    if (repeatability == Repeatability.SEQUENCE) {
      return keepsNeighbours ? Salt.LONG_TURNS : Salt.TURNS;
    }
    if (repeatability == Repeatability.ROWS && HiveCompat.valueColumns(sink.sinkDesc()).isEmpty()) {
      return Salt.TURNS_PER_KEY;
    }
    return repeatability == Repeatability.ROWS && !keepsNeighbours ? Salt.ROW_HASH : Salt.TASK;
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
