package io.unskew.plan;

import io.unskew.exec.PassThroughOperator;
import io.unskew.hive.HiveCompat;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.hadoop.hive.ql.plan.AppMasterEventDesc;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.ForwardDesc;
import org.apache.hadoop.hive.ql.plan.GroupByDesc;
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

/** The one list of Hive's operators. Guards and rules decide by these kinds. */
public enum OperatorKind {
  /** A select, a filter or a top-n filter. */
  ROW_BY_ROW,
  PARTIAL_AGGREGATION,
  /** It takes the rows that it sees of a group for all of them. */
  AGGREGATION,
  WINDOW,
  SCRIPT,
  LIMIT,
  /** Also a table function by itself. */
  LATERAL_VIEW,
  MAP_JOIN,
  /** A join that holds only the keys of its own partition or bucket. */
  PARTITIONED_JOIN,
  /** It tells the application master which partitions a scan needs. */
  PRUNING_EVENT,
  REDUCE_SINK,
  FILE_SINK,
  OTHER;

  private static final Map<Class<?>, OperatorKind> BY_CLASS = new LinkedHashMap<>();

  static {
    BY_CLASS.put(SelectDesc.class, ROW_BY_ROW);
    BY_CLASS.put(FilterDesc.class, ROW_BY_ROW);
    BY_CLASS.put(ForwardDesc.class, ROW_BY_ROW);
    BY_CLASS.put(PassThroughOperator.Desc.class, ROW_BY_ROW);
    BY_CLASS.put(PTFDesc.class, WINDOW);
    BY_CLASS.put(ScriptDesc.class, SCRIPT);
    BY_CLASS.put(LimitDesc.class, LIMIT);
    BY_CLASS.put(LateralViewForwardDesc.class, LATERAL_VIEW);
    BY_CLASS.put(LateralViewJoinDesc.class, LATERAL_VIEW);
    BY_CLASS.put(UDTFDesc.class, LATERAL_VIEW);
    BY_CLASS.put(AppMasterEventDesc.class, PRUNING_EVENT);
    BY_CLASS.put(ReduceSinkDesc.class, REDUCE_SINK);
    BY_CLASS.put(FileSinkDesc.class, FILE_SINK);
  }

  public static OperatorKind of(OperatorDesc desc) {
    if (desc instanceof GroupByDesc) {
      return ((GroupByDesc) desc).getMode() == GroupByDesc.Mode.HASH
          ? PARTIAL_AGGREGATION
          : AGGREGATION;
    }
    if (desc instanceof MapJoinDesc) {
      MapJoinDesc join = (MapJoinDesc) desc;
      boolean partitioned =
          join.isBucketMapJoin()
              || join.isDynamicPartitionHashJoin()
              || desc.getClass() != MapJoinDesc.class;
      return partitioned ? PARTITIONED_JOIN : MAP_JOIN;
    }
    return BY_CLASS.entrySet().stream()
        .filter(known -> known.getKey().isInstance(desc))
        .map(Map.Entry::getValue)
        .findFirst()
        .orElse(HiveCompat.isTopNKey(desc) ? ROW_BY_ROW : OTHER);
  }

  /** As EXPLAIN calls it. */
  public static String nameOf(OperatorDesc desc) {
    Explain shown = desc.getClass().getAnnotation(Explain.class);
    return shown == null ? desc.getClass().getSimpleName() : shown.displayName();
  }
}
