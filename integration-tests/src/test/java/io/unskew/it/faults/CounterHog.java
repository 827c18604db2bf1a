package io.unskew.it.faults;

import org.apache.hadoop.hive.ql.exec.MapredContext;
import org.apache.hadoop.hive.ql.exec.UDF;

/** A filter that keeps every row, and uses up so many of the DAG's counters at row 0. */
@SuppressWarnings("deprecation") // The simple kind of function is enough.
public final class CounterHog extends UDF {
  public boolean evaluate(int row, int counters) {
    for (int i = 0; row == 0 && i < counters; i++) {
      MapredContext.get().getReporter().incrCounter("Hog", "counter" + i, 1);
    }
    return true;
  }
}
