package io.unskew.decision;

import static java.util.Collections.emptyList;

import io.unskew.hive.HiveSettings;
import io.unskew.plan.Expressions;
import io.unskew.plan.JoinInput;
import io.unskew.plan.Reducers;
import io.unskew.plan.ShuffleJoin;
import java.util.List;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;

/** Predicts how many reducers Hive would run for a join, and how many it may get instead. */
public final class ReducerCount {
  private static final int TEXT_BYTES = 16;
  private static final int NUMBER_BYTES = 5;

  private final int planned;
  private final int most;

  public ReducerCount(ShuffleJoin join, Reducers reducers, KeyCensus census, HiveConf conf) {
    boolean automatic = reducers.fewest() < reducers.most();
    planned =
        automatic
            ? afterMerging(
                reducers, shuffledBytes(join, census) / HiveSettings.bytesPerReducer(conf))
            : reducers.most();
    // Who lets Tez merge reducers does so to get few files.
    boolean wantsFewFiles = automatic && join.writesFiles();
    boolean mayRaise = !reducers.isFixedByUser() && !wantsFewFiles && !join.hasFloatingKey();
    most = mayRaise ? Math.max(planned, HiveSettings.maxReducers(conf)) : planned;
  }

  /** Tez merges equal numbers of neighbouring partitions, until each has about the wanted size. */
  static int afterMerging(Reducers reducers, double wanted) {
    double atLeast = Math.min(reducers.most(), Math.max(reducers.fewest(), Math.ceil(wanted)));
    return (int) Math.ceil(reducers.most() / Math.floor(reducers.most() / atLeast));
  }

  private static double shuffledBytes(ShuffleJoin join, KeyCensus census) {
    double bytes = 0;
    for (JoinInput input : join.inputs()) {
      List<ExprNodeDesc> columns =
          Expressions.evaluatedBy(input.sinks().get(0).desc()).orElse(emptyList());
      bytes += census.rows(input.position()) * columns.stream().mapToInt(ReducerCount::width).sum();
    }
    return bytes;
  }

  private static int width(ExprNodeDesc column) {
    return column.getTypeString().matches("boolean|date|float|double|\\w*int")
        ? NUMBER_BYTES
        : TEXT_BYTES;
  }

  public int planned() {
    return planned;
  }

  public int most() {
    return most;
  }
}
