package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.AppMasterEventDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewForwardDesc;
import org.apache.hadoop.hive.ql.plan.LateralViewJoinDesc;
import org.apache.hadoop.hive.ql.plan.LimitDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.PTFDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ScriptDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;

/**
 * Answers "may this join's rows be sent to other reducers?". It allows the shapes that are known to
 * be safe and refuses all others; how the rows would be sent is a remedy's business.
 */
public final class Guards {
  private final HiveConf conf;
  private final QueryProperties query;
  private final boolean jarIsOnLlap;

  public Guards(HiveConf conf, QueryProperties query, boolean jarIsOnLlap) {
    this.conf = conf;
    this.query = query;
    this.jarIsOnLlap = jarIsOnLlap;
  }

  public Optional<Refusal> objection(ShuffleJoin join) {
    return Stream.<Function<ShuffleJoin, Optional<Refusal>>>of(
            Guards::joinItself,
            candidate -> candidate.stage().objection(candidate),
            Guards::sinks,
            Guards::nullKeys,
            Guards::tail,
            this::ordering,
            this::environment)
        .map(guard -> guard.apply(join))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }

  private static Optional<Refusal> joinItself(ShuffleJoin join) {
    if (Arrays.stream(join.desc().getConds()).anyMatch(c -> c.getType() == JoinDesc.UNIQUE_JOIN)) {
      return Optional.of(Refusal.UNIQUE_JOIN);
    }
    if (join.node().parent().isPresent()) {
      return Optional.of(Refusal.SORT_MERGE);
    }
    return when(
        join.sinks().stream().anyMatch(sink -> HiveCompat.keyColumns(sink.sinkDesc()).isEmpty()),
        Refusal.NO_KEYS);
  }

  /** Rerouting goes by the key's hash, on every sink: one that is missed or differs loses rows. */
  private static Optional<Refusal> sinks(ShuffleJoin join) {
    boolean known =
        join.inputs().stream().noneMatch(input -> input.sinks().isEmpty())
            && join.sinks().stream().allMatch(Guards::hashesItsKey);
    return known
        ? when(join.sinks().stream().anyMatch(Guards::hashesSpareBytes), Refusal.UNSTABLE_HASH)
        : Optional.of(Refusal.UNKNOWN_SHAPE);
  }

  /** Such keys meet only by luck in Hive's own plan, and rerouting would change the luck. */
  private static Optional<Refusal> nullKeys(ShuffleJoin join) {
    int columns = HiveCompat.keyColumns(join.sinks().get(0).sinkDesc()).size();
    long apart =
        join.sinks().stream().filter(sink -> HiveCompat.hashesNullsApart(sink.operator())).count();
    return when(
        apart > 0
            && apart < join.sinks().size()
            && IntStream.range(0, columns).allMatch(join::isNullSafe),
        Refusal.NULLS_HASHED_APART);
  }

  /** Hive then hashes the whole buffer around a BINARY, and equal keys meet only by luck. */
  private static boolean hashesSpareBytes(PlanNode sink) {
    return !sink.sinkDesc().getReducerTraits().contains(ReduceSinkDesc.ReducerTraits.UNIFORM)
        && HiveCompat.keyColumns(sink.sinkDesc()).stream()
            .anyMatch(key -> key.getTypeString().contains("binary"));
  }

  private static boolean hashesItsKey(PlanNode sink) {
    ReduceSinkDesc desc = sink.sinkDesc();
    List<ExprNodeDesc> partitioning = HiveCompat.partitionColumns(desc);
    return sink.operator().getParentOperators().size() == 1
        && desc.getTopN() < 0
        && (desc.getBucketCols() == null || desc.getBucketCols().isEmpty())
        && !partitioning.isEmpty()
        && partitioning.stream()
            .allMatch(
                column -> ExprNodeDescUtils.indexOf(column, HiveCompat.keyColumns(desc)) >= 0);
  }

  private static Optional<Refusal> tail(ShuffleJoin join) {
    return join.tail().stream()
        .map(operator -> reliesOnPartitioning(operator.getConf()))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }

  private static Optional<Refusal> reliesOnPartitioning(OperatorDesc desc) {
    if (desc instanceof GroupByDesc) {
      // Any other mode takes the rows that it sees of a group for all of them.
      boolean partial = ((GroupByDesc) desc).getMode() == GroupByDesc.Mode.HASH;
      return when(!partial, Refusal.GROUPING_FOLLOWS);
    }
    if (desc instanceof PTFDesc || desc instanceof ScriptDesc) {
      return Optional.of(Refusal.GROUPING_FOLLOWS);
    }
    if (desc instanceof FileSinkDesc) {
      return when(!takesRowsInAnyOrder((FileSinkDesc) desc), Refusal.LAYOUT_FOLLOWS);
    }
    if (desc instanceof ReduceSinkDesc) {
      return when(((ReduceSinkDesc) desc).isForwarding(), Refusal.FORWARDED);
    }
    if (desc instanceof MapJoinDesc) {
      // Its hash table would hold only the keys that Hive sends to this reducer.
      MapJoinDesc mapJoin = (MapJoinDesc) desc;
      boolean partitioned =
          mapJoin.isBucketMapJoin()
              || mapJoin.isDynamicPartitionHashJoin()
              || desc.getClass() != MapJoinDesc.class;
      return when(partitioned, Refusal.BUCKET_JOIN_FOLLOWS);
    }
    return when(!worksRowByRow(desc), Refusal.UNKNOWN_SHAPE);
  }

  private static boolean takesRowsInAnyOrder(FileSinkDesc sink) {
    Properties table = sink.getTableInfo().getProperties();
    return Integer.parseInt(table.getProperty("bucket_count", "0")) <= 0
        && !sink.isMultiFileSpray()
        && (sink.getDpSortState() == null || sink.getDpSortState() == FileSinkDesc.DPSortState.NONE)
        && sink.getWriteType() != AcidUtils.Operation.UPDATE
        && sink.getWriteType() != AcidUtils.Operation.DELETE;
  }

  private static boolean worksRowByRow(OperatorDesc desc) {
    return desc instanceof SelectDesc
        || desc instanceof FilterDesc
        || desc instanceof LimitDesc
        || desc instanceof ForwardDesc
        || desc instanceof LateralViewForwardDesc
        || desc instanceof LateralViewJoinDesc
        || desc instanceof UDTFDesc
        || desc instanceof AppMasterEventDesc
        || HiveCompat.isTopNKey(desc);
  }

  /** A sort that Hive merged into the join's shuffle leaves no trace among the operators on Tez. */
  private Optional<Refusal> ordering(ShuffleJoin join) {
    boolean oneReducer = join.sinks().get(0).sinkDesc().getNumReducers() == 1;
    boolean asksForOrder =
        query.hasClusterBy()
            || query.hasDistributeBy()
            || query.hasSortBy()
            || (query.hasOrderBy() && oneReducer);
    return when(
        asksForOrder && HiveSettings.mergesShufflesIntoJoins(conf), Refusal.ORDERING_FOLLOWS);
  }

  private Optional<Refusal> environment(ShuffleJoin join) {
    if (!HiveSettings.usesDefaultPartitioner(conf)) {
      return Optional.of(Refusal.CUSTOM_PARTITIONER);
    }
    if (!jarIsOnLlap && join.sinks().stream().anyMatch(sink -> sink.work().getLlapMode())) {
      return Optional.of(Refusal.LLAP);
    }
    return when(
        join.inputs().stream()
            .flatMap(input -> input.feeds().stream())
            .flatMap(feed -> feed.withLookups().stream())
            .anyMatch(feed -> feed.scan().hasOptedOut()),
        Refusal.TABLE_OPTED_OUT);
  }

  private static Optional<Refusal> when(boolean condition, Refusal refusal) {
    return condition ? Optional.of(refusal) : Optional.empty();
  }
}
