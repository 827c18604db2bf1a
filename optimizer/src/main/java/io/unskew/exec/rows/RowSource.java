package io.unskew.exec.rows;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;

/** Gives serialized rows one at a time. */
public interface RowSource {
  /** Puts the next row into the caller's buffers; false if there is none. */
  boolean next(BytesWritable key, BytesWritable value) throws IOException;

  default void drainInto(RowTaker taker) throws IOException {
    BytesWritable key = new BytesWritable();
    BytesWritable value = new BytesWritable();
    while (next(key, value)) {
      taker.take(key, value);
    }
  }
}
