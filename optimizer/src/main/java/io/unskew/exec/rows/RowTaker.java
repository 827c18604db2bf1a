package io.unskew.exec.rows;

import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;

/** Takes serialized rows, whose buffers are used again for the next. */
public interface RowTaker {
  void take(BytesWritable key, BytesWritable value) throws IOException;
}
