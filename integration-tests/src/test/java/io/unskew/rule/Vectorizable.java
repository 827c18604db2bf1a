package io.unskew.rule;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.FilterDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/** Lets tests of other packages ask {@link SameInVectors}. */
public final class Vectorizable {
  private Vectorizable() {}

  public static boolean asValue(ExprNodeDesc value) {
    return SameInVectors.holdsFor(
        new SelectDesc(new ArrayList<>(List.of(value)), new ArrayList<>(List.of("value"))));
  }

  public static boolean asFilter(ExprNodeDesc predicate) {
    return SameInVectors.holdsFor(new FilterDesc(predicate, false));
  }

  public static boolean asGroupKey(ExprNodeDesc key) {
    return asValue(key) && SameInVectors.holdsForGroupKey(key);
  }

  public static boolean asAggregate(String name, List<ExprNodeDesc> inputs) {
    return inputs.stream().allMatch(Vectorizable::asValue)
        && SameInVectors.holdsForAggregate(name, inputs);
  }
}
