package io.unskew.rewrite.verify;

import static java.util.Collections.singletonList;

import io.unskew.plan.OperatorKind;
import io.unskew.plan.PlanNode;
import io.unskew.plan.RequiredProperty;
import io.unskew.plan.Shuffle;
import io.unskew.plan.Write;
import io.unskew.rewrite.QueryContext;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** What must hold before the rows of one key of a write may go to several tasks. */
final class WriteRequirements {
  private WriteRequirements() {}

  static void check(Shuffle write, QueryContext query) throws Refused {
    for (Operator<?> operator : write.consumer().operators()) {
      OperatorDesc desc = operator.getConf();
      if (desc instanceof FileSinkDesc) {
        check((FileSinkDesc) desc);
      } else {
        Refusal.LIMIT_FOLLOWS.unless(OperatorKind.of(desc) != OperatorKind.LIMIT);
        RequiredProperty.checkNoneOf(singletonList(operator));
      }
    }
    checkSinks(write);
    Refusal.USERS_DISTRIBUTION.unless(
        ((Write) write.consumer()).isHivesOwn(query.properties)
            || query.options.splitsDistributeBy);
  }

  static void checkSinks(Shuffle shuffle) throws Refused {
    for (PlanNode sink : shuffle.sinks()) {
      ReduceSinkDesc desc = sink.sinkDesc();
      Refusal.BUCKETED_WRITE.unless(desc.getBucketCols() == null || desc.getBucketCols().isEmpty());
      Refusal.UNKNOWN_SHAPE.unless(desc.getTopN() < 0, "a shuffle that keeps only the first rows");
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
}
