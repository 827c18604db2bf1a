package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.AggregationDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * The GROUP BY that relies on a shuffle to bring each of its groups together, and that could be
 * done in two stages.
 */
public final class GroupBy {
  /** Their partial results are small, and merge in any order. */
  private static final Pattern MERGEABLE =
      Pattern.compile("(?i)count|\\$sum0|sum|min|max|avg|std\\w*|var\\w*");

  public final Operator<?> operator;
  public final GroupByDesc desc;

  /** Whether the shuffle's key is longer than the group's, by the values of a DISTINCT. */
  public final boolean hasDistinctValues;

  GroupBy(Shuffle shuffle) throws Refused {
    int keyColumns = HiveCompat.keyColumns(shuffle.sinks().get(0).sinkDesc()).size();
    int groupColumns = HiveCompat.partitionColumns(shuffle.sinks().get(0).sinkDesc()).size();
    hasDistinctValues = !shuffle.isJoin() && keyColumns > groupColumns;
    Operator<?> step = shuffle.node().operator();
    // Hive's planner turns a DISTINCT into two aggregations, of which the first takes the whole
    // key.
    if (shuffle.isJoin()
        || (hasDistinctValues
            && step.getConf() instanceof GroupByDesc
            && HiveCompat.keys((GroupByDesc) step.getConf()).size() == keyColumns)) {
      step = nextStep(step);
    }
    Refusal.UNKNOWN_SHAPE.unless(
        step.getConf() instanceof GroupByDesc, OperatorKind.nameOf(step.getConf()));
    operator = step;
    desc = (GroupByDesc) step.getConf();
    List<AggregationDesc> aggregates = HiveCompat.aggregations(desc);
    Refusal.UNKNOWN_SHAPE.unless(
        desc.getMode() == GroupByDesc.Mode.COMPLETE
            || desc.getMode() == GroupByDesc.Mode.MERGEPARTIAL,
        "a GROUP BY that Hive already does in several jobs");
    Refusal.UNKNOWN_SHAPE.unless(
        !desc.isGroupingSetsPresent(), "grouping sets that its reducers expand");
    Refusal.MERGED_SHUFFLE.unless(
        HiveCompat.outputNames(desc).size() + (desc.pruneGroupingSetId() ? 1 : 0)
                == HiveCompat.keys(desc).size() + aggregates.size()
            && (shuffle.isJoin()
                ? !desc.isDistinct()
                : HiveCompat.keys(desc).size() == groupColumns));
    // Where the scans of a sorted table finish a DISTINCT, Hive leaves the reducer's arguments with
    // the types of the raw values.
    Refusal.SORTED_DISTINCT.unless(
        shuffle.sinks().stream()
            .map(sink -> sink.source().getConf())
            .noneMatch(
                source ->
                    source instanceof GroupByDesc
                        && ((GroupByDesc) source).isDontResetAggrsDistinct()));
    Refusal.AGGREGATE_CANNOT_MERGE.ifAny(
        aggregates.stream()
            .filter(
                each ->
                    !MERGEABLE.matcher(each.getGenericUDAFName()).matches()
                        || !Expressions.isBuiltIn(each))
            .map(AggregationDesc::getGenericUDAFName));
    checkANewShuffle(shuffle, HiveCompat.keys(desc));
  }

  /** The next operator that is neither a select nor a filter. */
  static Operator<?> nextStep(Operator<?> from) throws Refused {
    Operator<?> step = from;
    do {
      Refusal.UNKNOWN_SHAPE.unless(
          step.getChildOperators().size() == 1, "several steps that read its rows");
      step = step.getChildOperators().get(0);
    } while (step.getConf() instanceof SelectDesc || step.getConf() instanceof FilterDesc);
    return step;
  }

  /**
   * For a part of a reducer that is to move to a vertex of its own, behind a shuffle by {@code
   * keys}.
   */
  static void checkANewShuffle(Shuffle shuffle, List<ExprNodeDesc> keys) throws Refused {
    Types.checkKey(
        Stream.concat(
                HiveCompat.keyColumns(shuffle.sinks().get(0).sinkDesc()).stream(), keys.stream())
            .map(ExprNodeDesc::getTypeInfo),
        Types::equalsByBytes,
        Refusal.KEYS_EQUAL_BY_VALUE);
    for (Operator<?> each : shuffle.consumer().operators()) {
      Refusal.RUNTIME_FILTER_FOLLOWS.unless(
          OperatorKind.of(each.getConf()) != OperatorKind.PRUNING_EVENT
              && !Expressions.usesARuntimeFilter(each.getConf()));
    }
  }
}
