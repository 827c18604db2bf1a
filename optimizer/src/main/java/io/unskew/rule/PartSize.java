package io.unskew.rule;

import io.unskew.balance.KeyCensus;
import io.unskew.balance.Loads;
import io.unskew.hive.HiveSettings;
import io.unskew.hive.Wiring;
import io.unskew.plan.Join;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Writes;
import io.unskew.verdict.Purpose;
import io.unskew.verdict.Refusal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/** How small the parts of a hot key may be, if they are not to leave a worse table. */
final class PartSize {
  /** With {@code unskew.min.rows} at its default, a million rows are taken for a file of 16 MB. */
  private static final double BYTES_OF_THE_DEFAULT_FILE = 16_000_000;

  /** With fewer keys for each reducer, some reducers would have written no file. */
  private static final int FEW_KEYS = 4;

  private static final int ROWS_THAT_OUTLAST_A_FILTER = 10_000;

  /** 0 where a part may be of any size. */
  final double leastRows;

  /** Why there is a least size. */
  final Refusal reason;

  private PartSize(Case at, double otherRowsOfItsFile) {
    double toFillFiles = rowsThatFillItsFiles(at);
    double toPayForACopy =
        at.growthOfOwnTables()
            .mapToDouble(table -> table.rowsThatPayForACopy(otherRowsOfItsFile))
            .max()
            .orElse(0);
    leastRows = Math.max(toFillFiles, toPayForACopy);
    reason = toPayForACopy > toFillFiles ? Refusal.LARGER_TABLE : Refusal.SMALL_FILES;
  }

  /** For parts that go to the reducers of the other keys, unless the remedy adds some. */
  static PartSize amongOtherKeys(Case at) {
    Loads before = at.skew.before();
    return new PartSize(at, at.skew.reducers() > before.reducers() ? 0 : before.emptiest());
  }

  static PartSize inATaskOfItsOwn(Case at) {
    return new PartSize(at, 0);
  }

  static double rowsOfAFile(Case at) {
    return Math.max(
        1, at.limits.minRows * (HiveSettings.smallFileBytes(at.conf) / BYTES_OF_THE_DEFAULT_FILE));
  }

  /** 0 where each reducer writes the same files, whether it gets a part or not. */
  private static double rowsThatFillItsFiles(Case at) {
    if (at.shuffle.consumer().purpose() == Purpose.WRITE) {
      // Each key has files of its own.
      return rowsOfAFile(at);
    }
    if (mayAddFilesOfAnySize(at)) {
      return Double.MAX_VALUE;
    }
    if (!at.shuffle.isJoin()) {
      return at.shuffle.writes().leaveFilesForEachTask() ? filesOfARange(at) * rowsOfAFile(at) : 0;
    }
    int files =
        at.shuffle.consumer().tail().stream()
            .filter(operator -> operator.getConf() instanceof FileSinkDesc)
            .filter(sink -> Writes.lasts((FileSinkDesc) sink.getConf()))
            .mapToInt(sink -> filesOfAPart(at, sink))
            .max()
            .orElse(0);
    return files * rowsOfAFile(at);
  }

  /** Past a filter, the other reducers may write nothing, and then each part is a further file. */
  private static boolean mayAddFilesOfAnySize(Case at) {
    Writes writes = at.shuffle.writes();
    Loads before = at.skew.before();
    boolean allWrite =
        at.skew.reducers() == before.reducers()
            && before.emptiest() > ROWS_THAT_OUTLAST_A_FILTER * at.limits.scale();
    return writes.leaveFilesForEachTask() && writes.mayGetFewRows() && !allWrite;
  }

  private static double filesOfARange(Case at) {
    return at.shuffle.writes().dynamicPartitions().stream()
        .mapToInt(DynamicPartitionCtx::getMaxPartitionsPerNode)
        .max()
        .orElse(1);
  }

  private static int filesOfAPart(Case at, Operator<?> sink) {
    int big = at.skew.census().largestInput();
    DynamicPartitionCtx partitions = ((FileSinkDesc) sink.getConf()).getDynPartCtx();
    if (partitions == null) {
      return fewKeysComeOut(at, big) ? 1 : 0;
    }
    // A key may have a partition of its own, or as many as Hive lets one reducer write.
    List<String> columns = Wiring.parentOf(sink).getSchema().getColumnNames();
    Stream<String> partitioning =
        columns.stream().skip(Math.max(0, columns.size() - partitions.getNumDPCols()));
    return new Origins(at.shuffle, big).mixKeyAndRow(sink, partitioning)
        ? partitions.getMaxPartitionsPerNode()
        : 1;
  }

  private static boolean fewKeysComeOut(Case at, int big) {
    Join join = Join.of(at.shuffle);
    KeyCensus census = at.skew.census();
    double keys = census.keysThatComeOut(!join.keepsUnmatchedRows(big));
    for (ShuffleInput other : at.shuffle.inputs()) {
      if (other.position() != big && join.keepsUnmatchedRows(other.position())) {
        keys += census.rows(other.position());
      }
    }
    return keys < FEW_KEYS * at.skew.reducers();
  }
}
