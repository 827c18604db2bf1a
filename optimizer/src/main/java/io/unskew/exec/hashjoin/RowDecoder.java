package io.unskew.exec.hashjoin;

import java.io.IOException;

/** Fills some columns of a batch's row from a serialized key or value. */
interface RowDecoder {
  /** Strings that it does not copy stay in the array, which must then not change. */
  void decode(byte[] bytes, int start, int length, int row, boolean copiesStrings)
      throws IOException;
}
