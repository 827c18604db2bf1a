package io.unskew.rewrite;

/** A hash join in the place of Hive's merge join. */
public final class HashJoinSpec {
  public final JoinShape sides;

  /** Whether the rows are joined in the order of their keys, as a merge join would. */
  public final boolean inKeyOrder;

  public HashJoinSpec(JoinShape sides, boolean inKeyOrder) {
    this.sides = sides;
    this.inKeyOrder = inKeyOrder;
  }
}
