package io.unskew.exec.vectortail;

import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;

/** The flags of a batch's columns. */
public final class ColumnVectors {
  private ColumnVectors() {}

  /** The row must be 0 if the vector repeats. */
  public static boolean isNull(ColumnVector vector, int row) {
    return !vector.noNulls && vector.isNull[row];
  }

  public static void setNull(ColumnVector vector, int row) {
    vector.noNulls = false;
    vector.isNull[row] = true;
  }

  /** For a vector in which only the first row was set since it was reset. */
  public static void repeatFirstRow(ColumnVector vector) {
    vector.isRepeating = true;
    if (isNull(vector, 0)) {
      // Some of Hive 3's aggregates look up each row's flag even in a repeating vector.
      Arrays.fill(vector.isNull, true);
    }
  }

  /** Also frees the buffer that holds a text vector's values. */
  public static void clear(ColumnVector vector) {
    vector.reset();
    vector.init();
  }
}
