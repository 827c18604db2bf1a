package io.unskew.rewrite.lower;

import static java.util.Collections.singletonList;

import io.unskew.hive.Wiring;
import io.unskew.exec.AddedOperator;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ReduceWork;

/** Makes an operator a reducer's first. It comes after any edit that replaces the reducer's own. */
public final class BeginReducerWith implements Edit {
  private final ReduceWork reducer;
  private final AddedOperator<?> first;

  public BeginReducerWith(ReduceWork reducer, AddedOperator<?> first) {
    this.reducer = reducer;
    this.first = first;
  }

  @Override
  public List<AddedOperator<?>> operators() {
    return singletonList(first);
  }

  @Override
  public void apply() {
    Wiring.connect(first, reducer.getReducer());
    reducer.setReducer(first);
  }
}
