package io.unskew.rewrite;

import io.unskew.exec.AddedOperator;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;

/**
 * An operator right below the consumer's, which makes up for the rows of a key that other reducers
 * have.
 */
public final class Finisher {
  /** What it makes up for. */
  public enum Kind {
    /** It emits a copied row of an outer join once, and only if no reducer matched it. */
    UNMATCHED_ROWS,
    /** It adds the totals of a window's other ranges. */
    CARRIED_TOTALS,
    /** The same, after which every attempt gives the same rows. */
    DETERMINISTIC_TOTALS
  }

  public final Kind kind;

  /** The operator of Hive's whose rows it gets. */
  public final Operator<?> parent;

  public final AddedOperator<?> operator;

  /** What a join must emit for it, in place of its own columns. */
  public final Optional<JoinColumns> joinColumns;

  public Finisher(
      Kind kind, Operator<?> parent, AddedOperator<?> operator, Optional<JoinColumns> joinColumns) {
    this.kind = kind;
    this.parent = parent;
    this.operator = operator;
    this.joinColumns = joinColumns;
  }
}
