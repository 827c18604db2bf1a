package io.unskew.rewrite.verify;

import io.unskew.plan.RequiredProperty;
import io.unskew.plan.KeyedTail;
import io.unskew.plan.Join;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.GroupBy;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveFaults;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.DemuxDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDescUtils;
import org.apache.hadoop.hive.ql.plan.JoinDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/**
 * Answers "may this shuffle's rows be sent to other reducers?". It allows the shapes that are known
 * to be safe and refuses all others; how the rows would be sent is a rule's business.
 */
public final class Preconditions {
  private final HiveConf conf;
  private final QueryProperties query;
  private final boolean jarIsOnLlap;

  public Preconditions(HiveConf conf, QueryProperties query, boolean jarIsOnLlap) {
    this.conf = conf;
    this.query = query;
    this.jarIsOnLlap = jarIsOnLlap;
  }

  public void check(Shuffle shuffle) throws Refused {
    Refusal.TABLE_OPTED_OUT.unless(
        shuffle.inputs().stream()
            .flatMap(input -> input.programs().stream())
            .flatMap(program -> program.withLookups().stream())
            .noneMatch(program -> program.scan().hasOptedOut()));
    if (shuffle.isJoin()) {
      checkJoin(shuffle);
    } else {
      // The correlation optimizer has several steps share this shuffle.
      Refusal.UNKNOWN_SHAPE.unless(!(shuffle.node().desc() instanceof DemuxDesc));
      Refusal.AGGREGATED_FIRST.unless(
          !shuffle.sinks().stream().allMatch(GroupBy::sendsOneRowOfEachKey)
              || GroupBy.mayGiveUp(shuffle, conf));
      Purpose purpose = shuffle.consumer().purpose();
      Refusal.NO_KEYS.unless(
          shuffle.hasAKey() || purpose == Purpose.WINDOW || purpose == Purpose.AGGREGATION);
      Refusal.UNKNOWN_SHAPE.unless(
          shuffle.sinks().stream()
              .allMatch(sink -> sink.operator().getParentOperators().size() == 1));
    }
    Refusal.LLAP.unless(
        jarIsOnLlap || shuffle.sinks().stream().noneMatch(sink -> sink.work().getLlapMode()));
    Refusal.CUSTOM_PARTITIONER.unless(HiveSettings.usesDefaultPartitioner(conf));
  }

  private void checkJoin(Shuffle join) throws Refused {
    Refusal.UNIQUE_JOIN.unless(
        Arrays.stream(Join.of(join).desc().getConds())
            .noneMatch(c -> c.getType() == JoinDesc.UNIQUE_JOIN));
    Refusal.HIVE_LOSES_ROWS.unless(!HiveFaults.losesRows(Join.of(join).desc()));
    Refusal.SORT_MERGE.unless(!join.node().parent().isPresent());
    Refusal.NO_KEYS.unless(
        join.sinks().stream().noneMatch(sink -> HiveCompat.keyColumns(sink.sinkDesc()).isEmpty()));
    join.stage().check(join);
    checkSinks(join);
    if (!KeyedTail.follows(join, jarIsOnLlap)) {
      RequiredProperty.refuse(join.consumer().needOfTheTail());
    }
    checkOrdering(join);
  }

  /** Rerouting goes by the key's hash, on every sink: one that is missed or differs loses rows. */
  private static void checkSinks(Shuffle join) throws Refused {
    List<PlanNode> sinks = join.sinks();
    Refusal.UNKNOWN_SHAPE.unless(
        join.inputs().stream().noneMatch(input -> input.sinks().isEmpty())
            && sinks.stream().allMatch(Preconditions::hashesItsKey));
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
        && (desc.getBucketCols() == null || desc.getBucketCols().isEmpty())
        && !partitioning.isEmpty()
        && partitioning.stream()
            .allMatch(
                column -> ExprNodeDescUtils.indexOf(column, HiveCompat.keyColumns(desc)) >= 0);
  }

  /** A sort that Hive merged into the join's shuffle leaves no trace among the operators on Tez. */
  private void checkOrdering(Shuffle join) throws Refused {
    Refusal.ORDERING_FOLLOWS.unless(
        !mayBeOrdered(join, query) || !HiveSettings.mergesShufflesIntoJoins(conf));
  }

  private static boolean mayBeOrdered(Shuffle shuffle, QueryProperties query) {
    boolean oneReducer = shuffle.sinks().get(0).sinkDesc().getNumReducers() == 1;
    return query.hasClusterBy()
        || query.hasDistributeBy()
        || query.hasSortBy()
        || (query.hasOrderBy() && oneReducer);
  }

  /**
   * For a window or an aggregation, one of whose keys is to be divided: nothing after {@code last}
   * may rely on the shuffle.
   */
  public static void checkWhatFollows(Shuffle shuffle, Operator<?> last, QueryProperties query)
      throws Refused {
    RequiredProperty.refuse(RequiredProperty.below(last));
    Refusal.ORDERING_FOLLOWS.unless(!mayBeOrdered(shuffle, query));
    Refusal.UNKNOWN_SHAPE.unless(
        shuffle.sinks().stream()
            .allMatch(
                sink ->
                    sink.sinkDesc().getTopN() < 0
                        && (sink.sinkDesc().getBucketCols() == null
                            || sink.sinkDesc().getBucketCols().isEmpty())));
    TezGraph graph = shuffle.stage().graph().orElseThrow(() -> new Refused(Refusal.NOT_ON_TEZ));
    Refusal.FORWARDED.unless(
        graph.mayChangeItsTasks(shuffle.node().work())
            && graph.hasOnlySortedShuffles(shuffle.node().work()));
  }
}
