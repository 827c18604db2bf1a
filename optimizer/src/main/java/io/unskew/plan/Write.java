package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Purpose;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** Reducers that write each key's rows to a table or a folder. */
public final class Write extends Consumer {

  Write(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return Purpose.WRITE;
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
