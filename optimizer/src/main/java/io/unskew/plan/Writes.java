package io.unskew.plan;

import static java.util.stream.Collectors.toList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.JoinKind;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.io.orc.OrcInputFormat;
import org.apache.hadoop.hive.ql.plan.DynamicPartitionCtx;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.MapJoinDesc;
import org.apache.hadoop.hive.ql.plan.OperatorDesc;
import org.apache.hadoop.hive.ql.plan.ScriptDesc;
import org.apache.hadoop.hive.ql.plan.UDTFDesc;
import org.apache.hadoop.mapred.SequenceFileInputFormat;
import org.apache.hadoop.mapred.TextInputFormat;

/** The tables and folders in which a shuffle's rows stay. A query's result is not among them. */
public final class Writes {
  /** A compressed value takes at least about so much, unless it repeats. */
  private static final int LEAST_BYTES_OF_A_VALUE = 2;

  private final Shuffle shuffle;
  private final List<FileSinkDesc> direct;
  private final List<FileSinkDesc> inOrder;

  Writes(Shuffle shuffle) {
    this.shuffle = shuffle;
    this.direct = lasting(shuffle.consumer().operators().stream());
    this.inOrder =
        new WayToFiles(shuffle.stage(), shuffle.node()).tablesInOrder().collect(toList());
  }

  static List<FileSinkDesc> lasting(Stream<Operator<?>> operators) {
    return operators
        .map(Operator::getConf)
        .filter(FileSinkDesc.class::isInstance)
        .map(FileSinkDesc.class::cast)
        .filter(Writes::lasts)
        .collect(toList());
  }

  /** Hive writes results and intermediate rows as nameless sequence files. */
  public static boolean lasts(FileSinkDesc sink) {
    return sink.getTableInfo().getTableName() != null
        || !hasFormat(sink, SequenceFileInputFormat.class);
  }

  private static boolean hasFormat(FileSinkDesc sink, Class<?> format) {
    return format.equals(sink.getTableInfo().getInputFileFormatClass());
  }

  /** Those that the reducers write themselves. */
  public List<FileSinkDesc> sinks() {
    return direct;
  }

  /** Whether each reducer leaves files of its own. */
  public boolean leaveFilesForEachTask() {
    return !direct.isEmpty();
  }

  /** Whether conditions of which nothing is known can drop most rows on their way to the files. */
  public boolean mayGetFewRows() {
    return shuffle.consumer().retainedTail().stream()
            .map(Operator::getConf)
            .anyMatch(Writes::mayDropRows)
        || shuffle.consumer().mayDropMatches();
  }

  private static boolean mayDropRows(OperatorDesc step) {
    if (step instanceof MapJoinDesc) {
      MapJoinDesc join = (MapJoinDesc) step;
      return Arrays.stream(join.getConds())
          .anyMatch(condition -> JoinKind.of(condition, join.getPosBigTable()) != JoinKind.OUTER);
    }
    return step instanceof FilterDesc
        || step instanceof ScriptDesc
        || (step instanceof UDTFDesc && !((UDTFDesc) step).isOuterLV());
  }

  /** Those that the reducers write themselves. */
  public List<DynamicPartitionCtx> dynamicPartitions() {
    return direct.stream()
        .map(FileSinkDesc::getDynPartCtx)
        .filter(Objects::nonNull)
        .collect(toList());
  }

  /** A low estimate, from the columns of one input; those that go with the key take no room. */
  public double leastBytesOfARow(ShuffleInput input) {
    return LEAST_BYTES_OF_A_VALUE
        * Math.max(1, HiveCompat.valueColumns(input.sinks().get(0).sinkDesc()).size());
  }

  /**
   * Whether the rows reach compressed files, in which the dimension's columns take next to no room
   * while equal keys lie together.
   */
  public boolean compressByOrder() {
    return inOrder.stream().anyMatch(Writes::compresses);
  }

  /**
   * ORC stores a column that counts, such as an id, in next to no room while its rows stay in
   * order.
   */
  public boolean storeDifferences() {
    return inOrder.stream().anyMatch(sink -> hasFormat(sink, OrcInputFormat.class));
  }

  private static boolean compresses(FileSinkDesc sink) {
    return sink.getCompressed()
        || !(hasFormat(sink, TextInputFormat.class)
            || hasFormat(sink, SequenceFileInputFormat.class));
  }
}
