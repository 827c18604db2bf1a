package io.unskew.runtime.join;

import io.unskew.runtime.tail.ColumnVectors;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * Decodes a shuffled value of whole numbers, dates and strings straight into vectors. Hive's
 * decoder takes any type, and spends most of its time on finding out which.
 *
 * <p>In LazyBinary, a byte before every eight columns says which are not NULL. A number has a
 * variable length, and a string is such a number and then as many bytes.
 */
final class PlainValues {
  private final ColumnVector[] vectors;
  private final int first;
  private final int columns;
  private final LazyBinaryUtils.VLong number = new LazyBinaryUtils.VLong();

  PlainValues(ColumnVector[] vectors, int first, int end) {
    this.first = first;
    this.columns = end - first;
    this.vectors = vectors;
  }

  static boolean areAll(TypeInfo[] types) {
    return Arrays.stream(types)
        .allMatch(type -> type.getTypeName().matches("int|bigint|date|string"));
  }

  void read(byte[] bytes, int start, int row, boolean copiesStrings) {
    int next = start;
    int present = 0;
    for (int column = 0; column < columns; column++) {
      present = column % Byte.SIZE == 0 ? bytes[next++] : present >> 1;
      ColumnVector vector = vectors[first + column];
      if ((present & 1) == 0) {
        ColumnVectors.setNull(vector, row);
        continue;
      }
      vector.isNull[row] = false;
      LazyBinaryUtils.readVLong(bytes, next, number);
      next += number.length;
      if (vector instanceof LongColumnVector) {
        ((LongColumnVector) vector).vector[row] = number.value;
      } else {
        int length = (int) number.value;
        if (copiesStrings) {
          ((BytesColumnVector) vector).setVal(row, bytes, next, length);
        } else {
          ((BytesColumnVector) vector).setRef(row, bytes, next, length);
        }
        next += length;
      }
    }
  }
}
