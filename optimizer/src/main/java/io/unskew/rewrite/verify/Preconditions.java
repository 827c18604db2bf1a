package io.unskew.rewrite.verify;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Aggregation;
import io.unskew.plan.BucketNumber;
import io.unskew.plan.Consumer;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.RequiredProperty;
import io.unskew.plan.Scan;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Sort;
import io.unskew.plan.Window;
import io.unskew.plan.Write;
import io.unskew.rewrite.QueryContext;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.plan.DemuxDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * What must hold of Hive's own plan before any of a shuffle's rows may be sent to other reducers.
 */
final class Preconditions {
  private Preconditions() {}

  static void check(Shuffle shuffle, QueryContext query) throws Refused {
    Refusal.TABLE_OPTED_OUT.ifAny(
        shuffle.inputs().stream()
            .flatMap(input -> input.programs().stream())
            .flatMap(program -> program.withLookups().stream())
            .map(ScanProgram::scan)
            .filter(Scan::hasOptedOut)
            .map(Scan::name));
    if (shuffle.isJoin()) {
      checkJoin(shuffle, query);
    } else {
      checkOneInput(shuffle, query);
    }
    Placement.checkThatTheJarIsIn(shuffle.sinks().stream(), query);
    Refusal.CUSTOM_PARTITIONER.unless(HiveSettings.usesDefaultPartitioner(query.conf));
  }

  private static void checkOneInput(Shuffle shuffle, QueryContext query) throws Refused {
    Refusal.SHARED_SHUFFLE.unless(!(shuffle.node().desc() instanceof DemuxDesc));
    Consumer consumer = shuffle.consumer();
    if (consumer instanceof Aggregation) {
      Aggregation aggregation = (Aggregation) consumer;
      Refusal.AGGREGATED_FIRST.unless(
          !aggregation.isAggregatedFirst() || aggregation.mayGiveUp(query.conf));
    } else if (shuffle.isTotalOrder() && consumer instanceof Write) {
      // Its one reducer is a straggler with or without a sample.
      WriteRequirements.checkHivesPlan(shuffle, query);
    } else if (shuffle.isTotalOrder() && consumer instanceof Sort) {
      Refusal.TOTAL_ORDER.unless(
          ((Sort) consumer).isUndoneByTheNext(), "a later step may rely on that");
    } else if (!(consumer instanceof Window)) {
      Refusal.NO_KEYS.unless(shuffle.hasAKey());
    }
    Refusal.UNKNOWN_SHAPE.unless(
        shuffle.sinks().stream().allMatch(sink -> sink.operator().getParentOperators().size() == 1),
        "a sink with several inputs");
  }

  private static void checkJoin(Shuffle shuffle, QueryContext query) throws Refused {
    Join join = Join.of(shuffle);
    Refusal.UNIQUE_JOIN.unless(
        Arrays.stream(join.desc().getConds())
            .noneMatch(each -> each.getType() == JoinDesc.UNIQUE_JOIN));
    KnownHiveFaults.checkJoin(join);
    Refusal.SORT_MERGE.unless(!shuffle.node().parent().isPresent());
    Refusal.NO_KEYS.unless(
        shuffle.sinks().stream()
            .noneMatch(sink -> HiveCompat.keyColumns(sink.sinkDesc()).isEmpty()));
    shuffle.stage().check(shuffle);
    checkSinks(shuffle);
    if (!join.keyedTail().isPresent()) {
      RequiredProperty.checkNoneOf(join.tail());
    }
    // A sort that Hive merged into the join's shuffle leaves no trace among the operators on Tez.
    Refusal.ORDERING_FOLLOWS.unless(
        !mayBeOrdered(shuffle, query.properties)
            || !HiveSettings.mergesShufflesIntoJoins(query.conf));
  }

  /** Rerouting goes by the key's hash, on every sink: one that is missed or differs loses rows. */
  private static void checkSinks(Shuffle join) throws Refused {
    List<PlanNode> sinks = join.sinks();
    Refusal.UNKNOWN_SHAPE.unless(
        join.inputs().stream().noneMatch(input -> input.sinks().isEmpty())
            && sinks.stream().allMatch(Preconditions::hashesItsKey),
        "a sink that does not partition by the key alone");
    // Under these two, equal keys meet only by luck, and rerouting would change the luck.
    Refusal.UNSTABLE_HASH.unless(sinks.stream().noneMatch(Preconditions::hashesSpareBytes));
    long apart =
        sinks.stream().filter(sink -> HiveCompat.hashesNullsApart(sink.operator())).count();
    int columns = HiveCompat.keyColumns(sinks.get(0).sinkDesc()).size();
    Refusal.NULLS_HASHED_APART.unless(
        apart == 0
            || apart == sinks.size()
            || !IntStream.range(0, columns).allMatch(join.consumer()::groupsNulls));
  }

  /** Hive then hashes the whole buffer around a BINARY. */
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
        && !BucketNumber.hasBucketColumns(desc)
        && !partitioning.isEmpty()
        && partitioning.stream()
            .allMatch(
                column -> ExprNodeDescUtils.indexOf(column, HiveCompat.keyColumns(desc)) >= 0);
  }

  static boolean mayBeOrdered(Shuffle shuffle, QueryProperties query) {
    boolean oneReducer = shuffle.sinks().get(0).sinkDesc().getNumReducers() == 1;
    return query.hasClusterBy()
        || query.hasDistributeBy()
        || query.hasSortBy()
        || (query.hasOrderBy() && oneReducer);
  }
}
