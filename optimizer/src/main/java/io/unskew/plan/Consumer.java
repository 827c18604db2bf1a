package io.unskew.plan;

import static java.util.Collections.singletonList;

import io.unskew.hive.Wiring;
import io.unskew.verdict.Purpose;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.plan.FileSinkDesc;
import org.apache.hadoop.hive.ql.plan.JoinDesc;

/**
 * What a shuffle's reducers do with their rows. As it stands here, it has one input, whose rows it
 * takes key by key: a window, an aggregation, a write or a sort. A {@link Join} is more lenient.
 */
public class Consumer {
  private final Operator<?> root;

  Consumer(Operator<?> root) {
    this.root = root;
  }

  static Consumer at(Operator<?> root) {
    return root.getConf() instanceof JoinDesc ? new Join(root) : new Consumer(root);
  }

  /** By the first operator that needs the shuffle. */
  public Purpose purpose() {
    for (Operator<?> operator : operators()) {
      OperatorKind kind = OperatorKind.of(operator.getConf());
      if (kind == OperatorKind.WINDOW) {
        return Purpose.WINDOW;
      }
      if (kind == OperatorKind.AGGREGATION) {
        return Purpose.AGGREGATION;
      }
      if (kind == OperatorKind.FILE_SINK && Writes.lasts((FileSinkDesc) operator.getConf())) {
        return Purpose.WRITE;
      }
    }
    return Purpose.SORT;
  }

  /** The first operator and its tail. */
  public final List<Operator<?>> operators() {
    List<Operator<?>> all = new ArrayList<>(singletonList(root));
    all.addAll(tail());
    return all;
  }

  /** The operators that run after the first one, in the same task. */
  public final List<Operator<?>> tail() {
    return Wiring.below(root);
  }

  /** The first thing that its tail needs of the rows. */
  public final Optional<RequiredProperty> needOfTheTail() {
    return RequiredProperty.below(root);
  }

  /** Whether a GROUP BY, a window or a script in its tail relies on its shuffle. */
  public final boolean tailNeedsKeysTogether() {
    return needOfTheTail().equals(Optional.of(RequiredProperty.KEYS_TOGETHER));
  }

  int inputs() {
    return 1;
  }

  /** Whether rows with a NULL in this column of the key belong together. */
  public boolean groupsNulls(int keyColumn) {
    return true;
  }

  /** Whether the rows of one key of this input may be divided among reducers. */
  public boolean maySpread(int input) {
    return false;
  }

  /** Whether a row of this input that matches nothing still reaches the output. */
  public boolean keepsUnmatchedRows(int input) {
    return false;
  }
}
