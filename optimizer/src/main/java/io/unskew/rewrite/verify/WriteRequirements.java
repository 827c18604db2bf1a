package io.unskew.rewrite.verify;

import io.unskew.balance.SplitConstraints;
import io.unskew.exec.Trait;
import io.unskew.exec.stitch.BucketRenumbering;
import io.unskew.exec.stitch.Stitch;
import io.unskew.hive.HiveCompat;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.TezGraph;
import io.unskew.plan.BucketNumber;
import io.unskew.plan.Expressions;
import io.unskew.plan.OperatorKind;
import io.unskew.plan.RequiredProperty;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Types;
import io.unskew.plan.Write;
import io.unskew.rewrite.QueryContext;
import io.unskew.rewrite.ShufflePlan;
import io.unskew.rewrite.Stitching;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceWork;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/** What must hold before the rows of one of a write's reducers may go to several tasks. */
final class WriteRequirements {
  private WriteRequirements() {}

  static void check(ShufflePlan plan, QueryContext query) throws Refused {
    Shuffle shuffle = plan.shuffle;
    checkHivesPlan(shuffle, query);
    for (Operator<?> groupBy : Write.of(shuffle).wholeStatistics()) {
      Refusal.STATISTICS_FOLLOW.unless(
          plan.addedShuffle().filter(added -> added.operator.equals(groupBy)).isPresent());
      // The added vertex takes over all edges but the shuffle's.
      Refusal.STATISTICS_FOLLOW.unless(
          shuffle.consumer().tail().stream().noneMatch(Operator::getIsReduceSink)
              && (!shuffle.node().work().getVectorMode()
                  || HiveSettings.vectorizesStructs(query.conf)));
      Types.checkKey(
          HiveCompat.keys((GroupByDesc) groupBy.getConf()).stream().map(ExprNodeDesc::getTypeInfo),
          Types::equalsByBytes,
          Refusal.KEYS_EQUAL_BY_VALUE);
    }
    if (new Stitching(shuffle, query).mustKeepHivesFiles()) {
      checkThatHivesFilesResult(plan, query);
    } else {
      Refusal.UNKNOWN_SHAPE.unless(
          !plan.has(Trait.DIVIDES_KEYS), "a routing that mixes partitions");
    }
  }

  /** The part that is the same for every plan. */
  static void checkHivesPlan(Shuffle write, QueryContext query) throws Refused {
    Stitching stitching = new Stitching(write, query);
    for (FileSinkDesc sink : stitching.sinks()) {
      Refusal.DELETE_EVENTS.unless(!RequiredProperty.deletes(sink));
      Refusal.HANDLER_WRITE.unless(!sink.getTableInfo().isNonNative());
      Refusal.BUCKETED_WRITE.unless(
          sink.getLbCtx() == null || !sink.getLbCtx().isSkewedStoredAsDir(),
          "STORED AS DIRECTORIES");
    }
    List<Operator<?>> others = write.consumer().operators();
    others.removeIf(operator -> operator.getConf() instanceof FileSinkDesc);
    others.removeAll(Write.of(write).wholeStatistics());
    Refusal.LIMIT_FOLLOWS.unless(
        others.stream()
            .noneMatch(operator -> OperatorKind.of(operator.getConf()) == OperatorKind.LIMIT));
    RequiredProperty.checkNoneOf(others);
    if (!stitching.mustKeepHivesFiles()) {
      checkSinks(write);
      return;
    }
    checkThatAllRowsAreSent(write);
    Optional<String> obstacle = stitching.obstacle();
    if (obstacle.isPresent()) {
      throw new Refused(whyItStaysWhole(write), obstacle.get());
    }
    checkRowByRow(others);
  }

  /** For a write that must leave Hive's files, and cannot be stitched. */
  static Refusal whyItStaysWhole(Shuffle write) {
    if (Write.of(write).writesBuckets()) {
      return Refusal.BUCKETED_WRITE;
    }
    return write.isTotalOrder() ? Refusal.TOTAL_ORDER : Refusal.USERS_DISTRIBUTION;
  }

  /** A user who sorts or distributes rows may count on what a task has seen before a row. */
  static void checkRowByRow(List<Operator<?>> operators) throws Refused {
    for (Operator<?> operator : operators) {
      OperatorDesc desc = operator.getConf();
      if (!Write.isPartialStatistics(operator)) {
        Refusal.UNKNOWN_SHAPE.unless(
            desc instanceof SelectDesc
                || desc instanceof FilterDesc
                || desc instanceof ReduceSinkDesc,
            OperatorKind.nameOf(desc));
        Refusal.ORDER_MATTERS.unless(
            Write.sendsStatistics(operator) || !Expressions.dealsAtRandom(desc),
            "a shuffle without a key");
      }
      Refusal.ORDER_MATTERS.ifAny(
          Expressions.decidingFor(desc).stream().flatMap(Expressions::impureCalls));
    }
  }

  private static void checkThatHivesFilesResult(ShufflePlan plan, QueryContext query)
      throws Refused {
    Write write = Write.of(plan.shuffle);
    Refusal.UNKNOWN_SHAPE.unless(
        plan.stitch().equals(Optional.of(Stitch.HIVES_FILES))
            && !plan.has(Trait.REHASHES)
            && knowsItsOrigins(plan),
        "parts that cannot be put together again");
    Refusal.UNKNOWN_SHAPE.unless(
        write.tail().stream().filter(Operator::getIsReduceSink).allMatch(Write::sendsStatistics),
        "a further shuffle");
    // A manager cuts along the source tasks, each of which has rows from all over the order.
    Refusal.ORDER_UNKNOWN.unless(
        !write.isOrdered(query.properties)
            || plan.shuffle.sinks().stream()
                .allMatch(sink -> plan.traitsOf(sink).contains(Trait.KEEPS_ORDER)));
  }

  /** Whether each task gets rows of only one of Hive's reducers, and it is known of which. */
  private static boolean knowsItsOrigins(ShufflePlan plan) {
    if (plan.manager().isPresent()) {
      SplitConstraints constraints = plan.manager().get().constraints();
      return constraints.keepsHivesFiles
          && constraints.mostMergedKeys == 0
          && !plan.has(Trait.DIVIDES_KEYS);
    }
    List<int[]> ofEachSink = new ArrayList<>();
    plan.taps().forEach(tap -> tap.stage.origins().ifPresent(ofEachSink::add));
    // Where Tez may merge partitions, any number of reducers is one that Hive could have run.
    int hives =
        ((ReduceWork) plan.shuffle.node().mainWork()).isAutoReduceParallelism()
                && !namesBucketsByTask(plan.shuffle)
            ? plan.skew.before().reducers()
            : TezGraph.partitionsOf(plan.shuffle.node().work());
    return ofEachSink.size() == plan.shuffle.sinks().size()
        && plan.taps().stream()
                .filter(tap -> tap.stage.traits().contains(Trait.DIVIDES_KEYS))
                .count()
            == ofEachSink.size()
        && ofEachSink.stream()
            .allMatch(
                origins ->
                    Arrays.equals(origins, ofEachSink.get(0))
                        && origins.length == plan.partitions()
                        && Arrays.stream(origins).max().orElse(0) == hives - 1);
  }

  private static boolean namesBucketsByTask(Shuffle write) {
    return Write.of(write).files().stream()
        .anyMatch(
            sink -> RequiredProperty.writesBuckets(sink) && !BucketRenumbering.isNeededFor(sink));
  }

  static void checkSinks(Shuffle shuffle) throws Refused {
    Refusal.BUCKETED_WRITE.unless(
        shuffle.sinks().stream().noneMatch(sink -> BucketNumber.hasBucketColumns(sink.sinkDesc())));
    checkThatAllRowsAreSent(shuffle);
  }

  private static void checkThatAllRowsAreSent(Shuffle shuffle) throws Refused {
    Refusal.UNKNOWN_SHAPE.unless(
        shuffle.sinks().stream().allMatch(sink -> sink.sinkDesc().getTopN() < 0),
        "a shuffle that keeps only the first rows");
  }
}
