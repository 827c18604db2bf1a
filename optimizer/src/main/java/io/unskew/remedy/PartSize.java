package io.unskew.remedy;

import io.unskew.balance.KeyCensus;
import io.unskew.balance.LoadEstimate;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.Join;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Write;
import io.unskew.plan.Writes;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * How small the parts of a hot key may be where the files that turn out small cannot be stitched.
 */
public final class PartSize {
  /** With {@code unskew.min.rows} at its default, a million rows are taken for a file of 16 MB. */
  private static final double BYTES_OF_THE_DEFAULT_FILE = 16_000_000;

  /** With fewer keys for each reducer, some reducers would have written no file. */
  private static final int FEW_KEYS = 4;

  private static final int ROWS_THAT_OUTLAST_A_FILTER = 10_000;

  private PartSize() {}

  /** 0 where a part may be of any size. */
  public static double leastRows(RuleContext context) {
    return context.stitchesSmallFiles() ? 0 : rowsThatFillItsFiles(context);
  }

  /** A smaller part of a write gains less than its task and its stitching cost. */
  public static double worthAWriter(RuleContext context) {
    return context.limits.minRows / 8.0;
  }

  public static boolean partsMayAddFiles(RuleContext context) {
    return rowsThatFillItsFiles(context) > 0;
  }

  public static double rowsOfAFile(RuleContext context) {
    return Math.max(
        1,
        context.limits.minRows
            * (HiveSettings.smallFileBytes(context.conf) / BYTES_OF_THE_DEFAULT_FILE));
  }

  /** 0 where each reducer writes the same files, whether it gets a part or not. */
  private static double rowsThatFillItsFiles(RuleContext context) {
    if (context.shuffle.consumer() instanceof Write) {
      // Each key has files of its own.
      return rowsOfAFile(context);
    }
    if (mayAddFilesOfAnySize(context)) {
      return Double.MAX_VALUE;
    }
    if (!context.shuffle.isJoin()) {
      return context.shuffle.writes().leaveFilesForEachTask()
          ? filesOfARange(context) * rowsOfAFile(context)
          : 0;
    }
    int files =
        context.shuffle.consumer().retainedTail().stream()
            .filter(operator -> operator.getConf() instanceof FileSinkDesc)
            .filter(sink -> Writes.lasts((FileSinkDesc) sink.getConf()))
            .mapToInt(sink -> filesOfAPart(context, sink))
            .max()
            .orElse(0);
    return files * rowsOfAFile(context);
  }

  /** Past a filter, the other reducers may write nothing, and then each part is a further file. */
  private static boolean mayAddFilesOfAnySize(RuleContext context) {
    Writes writes = context.shuffle.writes();
    LoadEstimate before = context.skew.before();
    boolean allWrite =
        context.skew.reducers() == before.reducers()
            && before.emptiest() > ROWS_THAT_OUTLAST_A_FILTER * context.limits.scale();
    return writes.leaveFilesForEachTask() && writes.mayGetFewRows() && !allWrite;
  }

  private static double filesOfARange(RuleContext context) {
    return context.shuffle.writes().dynamicPartitions().stream()
        .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
        .max()
        .orElse(1);
  }

  private static int filesOfAPart(RuleContext context, Operator<?> sink) {
    int streamed = context.skew.census().largestInput();
    DynamicPartitionCtx partitions = ((FileSinkDesc) sink.getConf()).getDynPartCtx();
    if (partitions == null) {
      return fewKeysComeOut(context, streamed) ? 1 : 0;
    }
    // A key may have a partition of its own, or as many as Hive lets one reducer write.
    List<String> columns = Wiring.parentOf(sink).getSchema().getColumnNames();
    Stream<String> partitioning =
        columns.stream().skip(Math.max(0, columns.size() - partitions.getNumDPCols()));
    return new Origins(context.shuffle, streamed).mixKeyAndRow(sink, partitioning)
        ? partitions.getMaxPartitionsPerNode()
        : 1;
  }

  private static boolean fewKeysComeOut(RuleContext context, int streamed) {
    Join join = Join.of(context.shuffle);
    KeyCensus census = context.skew.census();
    double keys = census.keysThatComeOut(!join.keepsUnmatchedRows(streamed));
    for (ShuffleInput other : context.shuffle.inputs()) {
      if (other.position() != streamed && join.keepsUnmatchedRows(other.position())) {
        keys += census.rows(other.position());
      }
    }
    return keys < FEW_KEYS * context.skew.reducers();
  }
}
