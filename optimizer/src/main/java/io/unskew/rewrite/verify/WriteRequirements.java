package io.unskew.rewrite.verify;

import io.unskew.plan.RequiredProperty;
import io.unskew.plan.PlanNode;
import io.unskew.plan.Shuffle;
import io.unskew.plan.OperatorKind;
import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import org.apache.hadoop.hive.ql.QueryProperties;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** Answers "may the rows of one key of this write go to several tasks?". */
public final class WriteRequirements {
  private WriteRequirements() {}

  public static void check(Shuffle write) throws Refused {
    for (Operator<?> operator : write.consumer().operators()) {
      OperatorDesc desc = operator.getConf();
      if (desc instanceof FileSinkDesc) {
        check((FileSinkDesc) desc);
      } else {
        Refusal.LIMIT_FOLLOWS.unless(OperatorKind.of(desc) != OperatorKind.LIMIT);
        RequiredProperty.refuse(RequiredProperty.of(desc));
      }
    }
    for (PlanNode sink : write.sinks()) {
      ReduceSinkDesc desc = sink.sinkDesc();
      Refusal.BUCKETED_WRITE.unless(desc.getBucketCols() == null || desc.getBucketCols().isEmpty());
      Refusal.UNKNOWN_SHAPE.unless(
          desc.getTopN() < 0 && !HiveCompat.partitionColumns(desc).isEmpty());
    }
  }

  /** Two tasks that write one bucket give their files the same name, and Hive keeps only one. */
  private static void check(FileSinkDesc sink) throws Refused {
    Refusal.DELETE_EVENTS.unless(!RequiredProperty.deletes(sink));
    Refusal.BUCKETED_WRITE.unless(
        !RequiredProperty.writesBuckets(sink)
            && sink.getDpSortState() != FileSinkDesc.DPSortState.PARTITION_BUCKET_SORTED
            && (sink.getLbCtx() == null || !sink.getLbCtx().isSkewedStoredAsDir()));
    Refusal.HANDLER_WRITE.unless(!sink.getTableInfo().isNonNative());
  }

  /**
   * Whether it is the shuffle that Hive adds for dynamic partitions, and nothing that a user asked
   * for.
   */
  public static boolean isHivesOwn(Shuffle write, QueryProperties query) {
    ReduceSinkDesc sink = write.sinks().get(0).sinkDesc();
    int partitionColumns = HiveCompat.partitionColumns(sink).size();
    boolean ordersRows = HiveCompat.keyColumns(sink).size() > partitionColumns;
    return !query.hasDistributeBy()
        && !query.hasClusterBy()
        && !(ordersRows && query.hasOrderBy())
        && write.writes().sinks().stream()
            .allMatch(
                files ->
                    files.getDpSortState() == FileSinkDesc.DPSortState.PARTITION_SORTED
                        && files.getDynPartCtx() != null
                        && partitionColumns <= files.getDynPartCtx().getNumDPCols());
  }
}
