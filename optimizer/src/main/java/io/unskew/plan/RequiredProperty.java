package io.unskew.plan;

import io.unskew.hive.Wiring;
import io.unskew.verdict.Refusal;
import io.unskew.verdict.Refused;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;

/** What an operator needs of the rows in its task, beyond getting each of them once. */
public enum RequiredProperty {
  /** All rows of a key. With a part of them, a group would come out once for each part. */
  KEYS_TOGETHER(Refusal.GROUPING_FOLLOWS),
  /** The rows of its buckets or sorted files, and no others. */
  LAYOUT(Refusal.LAYOUT_FOLLOWS),
  /** Its hash table holds only the keys that Hive sends to this reducer. */
  HIVES_PARTITIONS(Refusal.BUCKET_JOIN_FOLLOWS),
  /** The next vertex takes the rows as they are partitioned here. */
  PARTITIONS_FOR_THE_NEXT(Refusal.FORWARDED),
  /** Only operators that are known to need nothing are trusted. */
  UNKNOWN(Refusal.UNKNOWN_SHAPE);

  private final Refusal ifRowsMove;

  RequiredProperty(Refusal ifRowsMove) {
    this.ifRowsMove = ifRowsMove;
  }

  private static Optional<RequiredProperty> of(OperatorDesc desc) {
    switch (OperatorKind.of(desc)) {
      case AGGREGATION:
      case WINDOW:
      case SCRIPT:
        return Optional.of(KEYS_TOGETHER);
      case FILE_SINK:
        return Optional.of(LAYOUT).filter(need -> !takesRowsInAnyOrder((FileSinkDesc) desc));
      case REDUCE_SINK:
        return Optional.of(PARTITIONS_FOR_THE_NEXT)
            .filter(need -> ((ReduceSinkDesc) desc).isForwarding());
      case PARTITIONED_JOIN:
        return Optional.of(HIVES_PARTITIONS);
      case OTHER:
        return Optional.of(UNKNOWN);
      default:
        return Optional.empty();
    }
  }

  /** The first thing that the operators below one need. */
  static Optional<RequiredProperty> below(Operator<?> operator) {
    return Wiring.below(operator).stream()
        .map(each -> of(each.getConf()))
        .filter(Optional::isPresent)
        .findFirst()
        .orElse(Optional.empty());
  }

  private static boolean takesRowsInAnyOrder(FileSinkDesc sink) {
    return !writesBuckets(sink)
        && !deletes(sink)
        && (sink.getDpSortState() == null
            || sink.getDpSortState() == FileSinkDesc.DPSortState.NONE);
  }

  public static boolean writesBuckets(FileSinkDesc sink) {
    return Integer.parseInt(sink.getTableInfo().getProperties().getProperty("bucket_count", "0"))
            > 0
        || sink.isMultiFileSpray();
  }

  public static boolean deletes(FileSinkDesc sink) {
    return sink.getWriteType() == AcidUtils.Operation.UPDATE
        || sink.getWriteType() == AcidUtils.Operation.DELETE;
  }

  /** For operators whose rows are to move: refuses the first that needs anything. */
  public static void checkNoneOf(List<Operator<?>> operators) throws Refused {
    for (Operator<?> operator : operators) {
      Optional<RequiredProperty> required = of(operator.getConf());
      if (required.isPresent()) {
        throw new Refused(required.get().ifRowsMove, OperatorKind.nameOf(operator.getConf()));
      }
    }
  }
}
