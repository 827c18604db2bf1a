package io.unskew.rewrite;

import io.unskew.plan.GroupBy;
import io.unskew.plan.KeyedTail;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;

/**
 * A further vertex, which brings together again the keys that a GROUP BY or a window needs, and
 * takes over all that follows.
 */
public final class AddedShuffle {
  /** A window moves to the new vertex. A GROUP BY runs in both, in two phases. */
  public final Operator<?> operator;

  /** Empty for a GROUP BY. */
  public final Optional<KeyedTail> window;

  public final int reducers;

  private AddedShuffle(Operator<?> operator, Optional<KeyedTail> window, int reducers) {
    this.operator = operator;
    this.window = window;
    this.reducers = reducers;
  }

  public static AddedShuffle merging(GroupBy groupBy, int reducers) {
    return new AddedShuffle(groupBy.operator, Optional.empty(), reducers);
  }

  public static AddedShuffle mergingStatistics(Operator<?> groupBy, int reducers) {
    return new AddedShuffle(groupBy, Optional.empty(), reducers);
  }

  public static AddedShuffle before(KeyedTail tail, int reducers) {
    return new AddedShuffle(
        tail.operator, Optional.of(tail).filter(KeyedTail::isAWindow), reducers);
  }
}
