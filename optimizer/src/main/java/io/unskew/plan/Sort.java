package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Purpose;

/** A shuffle that only orders or distributes rows, for a result or for a later step. */
public final class Sort extends Consumer {

  Sort(Shuffle shuffle) {
    super(shuffle);
  }

  @Override
  public Purpose purpose() {
    return Purpose.SORT;
  }

  /** Whether one reducer sorts all rows. */
  public boolean isTotal() {
    return !shuffle.hasAKey()
        && shuffle.sinks().stream()
            .noneMatch(sink -> HiveCompat.keyColumns(sink.sinkDesc()).isEmpty());
  }
}
