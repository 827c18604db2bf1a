package io.unskew.rewrite.vector;

import io.unskew.exec.hashjoin.JoinedBatch;
import io.unskew.plan.Expressions;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.SelectDesc;

/** Lets tests of other packages ask {@link InBatches} and {@link SameInVectors}. */
public final class Vectorizable {
  private Vectorizable() {}

  public static boolean asValue(ExprNodeDesc value) {
    return Expressions.columns(value).map(ExprNodeDesc::getTypeInfo).allMatch(JoinedBatch::holds)
        && InBatches.canCompute(
            new SelectDesc(new ArrayList<>(List.of(value)), new ArrayList<>(List.of("value"))));
  }

  public static boolean byHivesCode(ExprNodeDesc value) {
    return SameInVectors.holdsForValue(value);
  }

  /** By Hive's own vectorized code. */
  public static boolean asFilter(ExprNodeDesc predicate) {
    return SameInVectors.holdsForFilter(predicate);
  }

  public static boolean asGroupKey(ExprNodeDesc key) {
    return asValue(key) && SameInVectors.holdsForGroupKey(key);
  }

  public static boolean asAggregate(String name, List<ExprNodeDesc> inputs) {
    return inputs.stream().allMatch(Vectorizable::asValue)
        && SameInVectors.holdsForAggregate(name, inputs);
  }
}
