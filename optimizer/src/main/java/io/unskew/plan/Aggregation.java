package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refused;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;

/** A GROUP BY or a DISTINCT at the receiving end of a shuffle. */
public final class Aggregation extends Consumer {
  /**
   * An aggregation that gives up only above this is kept going by any key that could make a
   * straggler.
   */
  private static final float SELDOM_GIVES_UP = 0.95f;

  Aggregation(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return Purpose.AGGREGATION;
  }

  public static Aggregation of(Shuffle shuffle) {
    return (Aggregation) shuffle.consumer();
  }

  /** Refuses one that cannot be done in two phases. */
  public GroupBy groupBy() throws Refused {
    return new GroupBy(shuffle);
  }

  @Override
  public boolean isAggregatedFirst() {
    return shuffle.sinks().stream().allMatch(Aggregation::sendsOneRowOfEachKey);
  }

  @Override
  public boolean needsAFurtherVertex() {
    return !isAggregatedFirst();
  }

  /** With DISTINCT, the sink's key also holds the values, by which it does not choose a reducer. */
  static boolean sendsOneRowOfEachKey(PlanNode sink) {
    return partialBefore(sink)
        .filter(
            partial ->
                HiveCompat.keys((GroupByDesc) partial.getConf()).size()
                    <= HiveCompat.partitionColumns(sink.sinkDesc()).size())
        .isPresent();
  }

  static Optional<Operator<?>> partialBefore(PlanNode sink) {
    return Optional.<Operator<?>>of(sink.source())
        .filter(source -> OperatorKind.of(source.getConf()) == OperatorKind.PARTIAL_AGGREGATION);
  }

  /**
   * The groups for each row above which the aggregations before the shuffle give up, and send every
   * row.
   */
  public double leastReduction(HiveConf conf) {
    return partials()
        .mapToDouble(partial -> HiveCompat.leastReduction(partial, conf))
        .min()
        .orElse(1);
  }

  /** For one that is aggregated first. */
  public boolean mayGiveUp(HiveConf conf) {
    return shuffle.hasAKey()
        && shuffle.stage().graph().isPresent()
        && leastReduction(conf) < SELDOM_GIVES_UP
        && partials().noneMatch(GroupByDesc::isGroupingSetsPresent);
  }

  private Stream<GroupByDesc> partials() {
    return shuffle.sinks().stream().map(sink -> (GroupByDesc) sink.source().getConf());
  }
}
