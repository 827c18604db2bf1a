package io.unskew.bench;

import org.apache.hadoop.hive.ql.exec.UDF;
import org.apache.hadoop.io.Text;
import org.jspecify.annotations.Nullable;

/** A user's function that returns its argument, and so hides a key from the sample. */
@SuppressWarnings("deprecation") // A plain UDF is all that this needs.
public final class Same extends UDF {
  public @Nullable Text evaluate(@Nullable Text value) {
    return value;
  }
}
