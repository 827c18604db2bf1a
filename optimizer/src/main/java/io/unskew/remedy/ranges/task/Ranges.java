package io.unskew.remedy.ranges.task;

import io.unskew.balance.Route;
import java.io.Serializable;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.io.HiveKey;

/** A hot window partition, cut into ranges of its order. Rows that tie stay in one range. */
public final class Ranges implements Serializable {
  private static final long serialVersionUID = 1L;

  final Route route;

  /** The bytes with which all its keys begin. */
  final byte[] partition;

  /** The least key of each range but the first; none if the window has no order. */
  private final byte[][] starts;

  final int[] reducers;

  public Ranges(Route route, byte[] partition, byte[][] starts, int ranges) {
    this.route = route;
    this.partition = partition;
    this.starts = starts;
    this.reducers = Arrays.copyOf(route.reducers, ranges);
  }

  int rangeOf(HiveKey key) {
    int low = 0;
    for (int high = starts.length; low < high; ) {
      int middle = (low + high) >>> 1;
      if (key.compareTo(starts[middle], 0, starts[middle].length) < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return low;
  }
}
