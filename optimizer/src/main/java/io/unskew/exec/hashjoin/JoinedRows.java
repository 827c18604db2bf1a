package io.unskew.exec.hashjoin;

import io.unskew.exec.rows.StoredRow;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;

/** Takes the pairs of serialized rows that a join has found, and hands them to its tail. */
interface JoinedRows {
  void add(StoredRow match, BytesWritable value) throws IOException;

  /** Adds a row with each match from this one on. */
  default void addEach(StoredRow match, BytesWritable value) throws IOException {
    do {
      add(match, value);
    } while (match.advance());
  }

  /** Adds a row that has no match, with NULLs. */
  void addUnmatched(BytesWritable key, BytesWritable value) throws IOException;

  /** Hands on what it still holds. */
  void flush() throws IOException;
}
