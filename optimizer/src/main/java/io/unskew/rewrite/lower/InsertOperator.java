package io.unskew.rewrite.lower;

import static java.util.Collections.singletonList;

import io.unskew.hive.Wiring;
import io.unskew.exec.AddedOperator;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.Operator;

/** Puts an operator next to one of Hive's, in the way of its rows. */
public final class InsertOperator implements Edit {
  private final Operator<?> neighbour;
  private final AddedOperator<?> added;
  private final boolean below;

  private InsertOperator(Operator<?> neighbour, AddedOperator<?> added, boolean below) {
    this.neighbour = neighbour;
    this.added = added;
    this.below = below;
  }

  public static Edit below(Operator<?> parent, AddedOperator<?> added) {
    return new InsertOperator(parent, added, true);
  }

  public static Edit above(Operator<?> child, AddedOperator<?> added) {
    return new InsertOperator(child, added, false);
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return singletonList(added);
  }

  @Override
  public void apply() {
    if (below) {
      Wiring.insertBelow(neighbour, added);
    } else {
      Wiring.insertAbove(neighbour, added);
    }
  }
}
