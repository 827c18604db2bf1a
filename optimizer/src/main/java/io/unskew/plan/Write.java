package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/**
 * Reducers that write each key's rows to a table or a folder, or one that writes all rows in order.
 */
public final class Write extends Consumer {
  /** Hive's column statistics are made of these, whose partial results merge in any order. */
  private static final Pattern STATISTICS =
      Pattern.compile(
          "(?i)count|sum|min|max|avg|compute_stats|compute_bit_vector\\w*|ds_kll_sketch");

  Write(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return shuffle.isTotalOrder() ? Purpose.SORT : Purpose.WRITE;
  }

  public static Write of(Shuffle shuffle) {
    return (Write) shuffle.consumer();
  }

  @Override
  boolean mayBeCutIntoRanges() {
    return !isOfPartitionsAlone();
  }

  /** Whether the key is the dynamic partition and nothing else. */
  private boolean isOfPartitionsAlone() {
    return files().stream()
        .allMatch(
            sink ->
                sink.getDpSortState() == FileSinkDesc.DPSortState.PARTITION_SORTED
                    && shuffle.stage().sinksFeeding(shuffle.node(), 0).stream()
                        .allMatch(
                            from ->
                                HiveCompat.keyColumns(from.sinkDesc()).size()
                                    <= sink.getDynPartCtx().getNumDPCols()));
  }

  /** All that its reducers write but statistics; a query's result too. */
  public List<FileSinkDesc> files() {
    List<Operator<?>> operators = operators();
    wholeStatistics().forEach(groupBy -> operators.removeAll(Wiring.below(groupBy)));
    return operators.stream()
        .map(Operator::getConf)
        .filter(FileSinkDesc.class::isInstance)
        .map(FileSinkDesc.class::cast)
        .collect(toList());
  }

  public boolean writesBuckets() {
    return files().stream()
        .anyMatch(
            sink ->
                RequiredProperty.writesBuckets(sink)
                    || sink.getDpSortState() == FileSinkDesc.DPSortState.PARTITION_BUCKET_SORTED);
  }

  /**
   * Whether the table or the query says how a file's rows are ordered. Hive also sorts unsorted
   * buckets, and promises nothing by it.
   */
  public boolean isOrdered(QueryProperties query) {
    if (shuffle.isTotalOrder()) {
      return true;
    }
    if (writesBuckets()) {
      return query.hasOrderBy()
          || query.hasSortBy()
          || query.hasClusterBy()
          || files().stream()
              .anyMatch(
                  sink -> sink.getTable() == null || !sink.getTable().getSortCols().isEmpty());
    }
    return !isOfPartitionsAlone()
        && !HiveCompat.keyColumns(shuffle.sinks().get(0).sinkDesc()).isEmpty();
  }

  /**
   * The statistics that Hive computes whole in these reducers, since each has all rows of its
   * partitions.
   */
  public List<Operator<?>> wholeStatistics() {
    return tail().stream().filter(Write::gathersStatistics).collect(toList());
  }

  /**
   * Whether it is a final aggregation on a branch beside the files, whose result only Hive reads.
   */
  static boolean gathersStatistics(Operator<?> operator) {
    return OperatorKind.of(operator.getConf()) == OperatorKind.AGGREGATION
        && ((GroupByDesc) operator.getConf()).getMode() == GroupByDesc.Mode.COMPLETE
        && isOnABranch(operator)
        && hasOnlyStatistics(operator)
        && HiveCompat.aggregations((GroupByDesc) operator.getConf()).stream()
            .anyMatch(each -> each.getGenericUDAFName().startsWith("compute_"))
        && Wiring.below(operator).stream()
            .map(Operator::getConf)
            .allMatch(
                desc ->
                    desc instanceof SelectDesc
                        || (desc instanceof FileSinkDesc && !Writes.lasts((FileSinkDesc) desc)));
  }

  /** Whether it is the sink of a partial aggregation that no order of the rows can change. */
  public static boolean sendsStatistics(Operator<?> operator) {
    return operator.getConf() instanceof ReduceSinkDesc
        && isPartialStatistics(Wiring.parentOf(operator));
  }

  public static boolean isPartialStatistics(Operator<?> operator) {
    return OperatorKind.of(operator.getConf()) == OperatorKind.PARTIAL_AGGREGATION
        && hasOnlyStatistics(operator);
  }

  private static boolean hasOnlyStatistics(Operator<?> operator) {
    GroupByDesc groupBy = (GroupByDesc) operator.getConf();
    return !groupBy.isGroupingSetsPresent()
        && HiveCompat.aggregations(groupBy).stream()
            .allMatch(
                each ->
                    !each.getDistinct() && STATISTICS.matcher(each.getGenericUDAFName()).matches());
  }

  private static boolean isOnABranch(Operator<?> operator) {
    return operator.getParentOperators() != null
        && !operator.getParentOperators().isEmpty()
        && (Wiring.parentOf(operator).getChildOperators().size() > 1
            || isOnABranch(Wiring.parentOf(operator)));
  }

  /**
   * Whether it is the shuffle that Hive adds for dynamic partitions, and nothing that a user asked
   * for.
   */
  public boolean isHivesOwn(QueryProperties query) {
    ReduceSinkDesc sink = shuffle.sinks().get(0).sinkDesc();
    int partitionColumns = HiveCompat.partitionColumns(sink).size();
    boolean ordersRows = HiveCompat.keyColumns(sink).size() > partitionColumns;
    return !query.hasDistributeBy()
        && !query.hasClusterBy()
        && !(ordersRows && query.hasOrderBy())
        && shuffle.writes().sinks().stream()
            .allMatch(
                files ->
                    files.getDpSortState() == FileSinkDesc.DPSortState.PARTITION_SORTED
                        && files.getDynPartCtx() != null
                        && partitionColumns <= files.getDynPartCtx().getNumDPCols());
  }
}
