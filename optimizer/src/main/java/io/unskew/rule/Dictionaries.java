package io.unskew.rule;

import io.unskew.hive.HiveCompat;
import io.unskew.plan.Expressions;
import io.unskew.plan.PlanNode;
import io.unskew.plan.ShuffleInput;
import io.unskew.plan.Writes;
import io.unskew.verdict.Purpose;
import java.util.Optional;
import org.apache.hadoop.hive.ql.plan.ColStatistics;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/**
 * ORC and Parquet store the distinct texts of a column once in each file. So every part of a hot
 * key repeats them, unless its reducer would have written them anyway.
 */
final class Dictionaries {
  /** With more texts ORC gives up its dictionary, and Parquet's is about full. */
  private static final int MOST_TEXTS = 20_000;

  private static final double COMPRESSION = 0.5;
  private static final double ALLOWED_GROWTH = 0.1;

  private Dictionaries() {}

  /** The rows that make up for one more copy; 0 if a reducer's fair share does. */
  static double rowsThatPayForACopy(Case at) {
    Writes writes = at.shuffle.writes();
    if (!writes.leaveFilesForEachTask() || !writes.compressByOrder()) {
      return 0;
    }
    ShuffleInput input = at.shuffle.inputs().get(at.skew.census().largestInput());
    PlanNode sink = input.sinks().get(0);
    double bytes = 0;
    for (ExprNodeDesc column : HiveCompat.valueColumns(sink.sinkDesc())) {
      Optional<ColStatistics> analyzed = Expressions.statistics(sink.source(), column);
      if (analyzed.isPresent() && column.getTypeString().matches("string|(var)?char.*")) {
        bytes += bytesOfACopy(analyzed.get(), rowsOfAnotherFile(at));
      }
    }
    double rows = bytes / ALLOWED_GROWTH / writes.leastBytesOfARow(input);
    return rows > at.skew.load() / at.skew.reducers() ? rows : 0;
  }

  /** Of the texts that so many rows, drawn at random, would not have. */
  private static double bytesOfACopy(ColStatistics column, double rows) {
    long texts = Math.max(1, column.getCountDistint());
    return texts > MOST_TEXTS
        ? 0
        : texts * Math.exp(-rows / texts) * column.getAvgColLen() * COMPRESSION;
  }

  /** What the file that takes a part holds in Hive's own plan. */
  private static double rowsOfAnotherFile(Case at) {
    boolean isNew =
        at.shuffle.consumer().purpose() == Purpose.WRITE
            || at.skew.reducers() > at.skew.before().reducers();
    return isNew ? 0 : at.skew.before().emptiest();
  }
}
