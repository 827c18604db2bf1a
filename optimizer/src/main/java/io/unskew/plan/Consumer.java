package io.unskew.plan;

import static java.util.Collections.singletonList;

import io.unskew.hive.HiveCompat;
import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;

/**
 * What a shuffle's reducers do with their rows. All but a {@link Join} have one input, whose rows
 * they take key by key.
 */
public abstract class Consumer {
  final Shuffle shuffle;

  Consumer(Shuffle shuffle) {
    this.shuffle = shuffle;
  }

  /** By the first operator that needs the shuffle. */
  static Consumer of(Shuffle shuffle) {
    if (shuffle.node().isJoin()) {
      return new Join(shuffle);
    }
    for (Operator<?> operator : operatorsOf(shuffle)) {
      OperatorKind kind = OperatorKind.of(operator.getConf());
      if (kind == OperatorKind.WINDOW) {
        return new Window(shuffle);
      }
      if (kind == OperatorKind.AGGREGATION && !Write.gathersStatistics(operator)) {
        return new Aggregation(shuffle);
      }
      if (kind == OperatorKind.FILE_SINK
          && (shuffle.isTotalOrder()
              || (Writes.lasts((FileSinkDesc) operator.getConf()) && isPartitioned(shuffle)))) {
        return new Write(shuffle);
      }
    }
    return new Sort(shuffle);
  }

  private static boolean isPartitioned(Shuffle shuffle) {
    return shuffle.stage().sinksFeeding(shuffle.node(), 0).stream()
        .noneMatch(sink -> HiveCompat.partitionColumns(sink.sinkDesc()).isEmpty());
  }

  private static List<Operator<?>> operatorsOf(Shuffle shuffle) {
    List<Operator<?>> all = new ArrayList<>(singletonList(shuffle.node().operator()));
    all.addAll(Wiring.below(shuffle.node().operator()));
    return all;
  }

  public abstract Purpose purpose();

  /** The first operator and its tail. */
  public final List<Operator<?>> operators() {
    return operatorsOf(shuffle);
  }

  /** The operators that run after the first one, in the same task. */
  public final List<Operator<?>> tail() {
    return Wiring.below(shuffle.node().operator());
  }

  /** Those of them that stay in this vertex if its rows move. */
  public List<Operator<?>> retainedTail() {
    return tail();
  }

  int inputs() {
    return 1;
  }

  /** Whether rows with a NULL in this column of the key belong together. */
  public boolean groupsNulls(int keyColumn) {
    return true;
  }

  /** Whether the rows of one key of this input may be divided among reducers, with no finisher. */
  public boolean maySpread(int input) {
    return false;
  }

  /** Whether a row of this input that matches nothing still reaches the output. */
  public boolean keepsUnmatchedRows(int input) {
    return false;
  }

  /** Whether a key's rows come out once for each combination of its inputs' rows. */
  public boolean multiplies() {
    return false;
  }

  /** Whether a row that has a match can still be dropped. */
  boolean mayDropMatches() {
    return false;
  }

  /** Whether a sample should keep the columns of the key that only order the rows. */
  boolean mayBeCutIntoRanges() {
    return false;
  }

  /** Whether each source task aggregates its rows before the shuffle. */
  public boolean isAggregatedFirst() {
    return false;
  }

  /** Whether its keys can be divided only with a further vertex. */
  public boolean needsAFurtherVertex() {
    return false;
  }
}
