package io.unskew.exec.hashjoin;

import io.unskew.exec.vectortail.ColumnVectors;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.VarcharTypeInfo;

/**
 * Decodes a shuffled value straight into the vectors of a {@link JoinedBatch}. Hive's decoder takes
 * nested types too and pays for that at each column, and it allocates for each timestamp.
 *
 * <p>In LazyBinary, a byte before every eight columns says which are not NULL. An int has a
 * variable length, and a string is such a number and then as many bytes.
 */
final class ValueDecoder implements RowDecoder {
  private final ColumnVector[] vectors;
  private final int first;
  private final PrimitiveCategory[] kinds;
  private final int[] mostCharacters;
  private final LazyBinaryUtils.VLong number = new LazyBinaryUtils.VLong();
  private final TimestampWritableV2 timestamp = new TimestampWritableV2();
  private int next;

  ValueDecoder(TypeInfo[] types, ColumnVector[] vectors, int first) {
    this.vectors = vectors;
    this.first = first;
    this.kinds =
        Arrays.stream(types)
            .map(type -> ((PrimitiveTypeInfo) type).getPrimitiveCategory())
            .toArray(PrimitiveCategory[]::new);
    this.mostCharacters = Arrays.stream(types).mapToInt(ValueDecoder::mostCharacters).toArray();
  }

  private static int mostCharacters(TypeInfo type) {
    return type instanceof VarcharTypeInfo
        ? ((VarcharTypeInfo) type).getLength()
        : Integer.MAX_VALUE;
  }

  @Override
  public void decode(byte[] bytes, int start, int length, int row, boolean copiesStrings) {
    next = start;
    int present = 0;
    for (int column = 0; column < kinds.length; column++) {
      present = column % Byte.SIZE == 0 ? bytes[next++] : present >> 1;
      ColumnVector vector = vectors[first + column];
      // Hive's row mode marks a decimal that is too large for its type as present, but writes none.
      if ((present & 1) == 0 || next >= start + length) {
        ColumnVectors.setNull(vector, row);
      } else {
        vector.isNull[row] = false;
        decodeColumn(bytes, column, vector, row, copiesStrings);
      }
    }
  }

  private void decodeColumn(
      byte[] bytes, int column, ColumnVector vector, int row, boolean copiesStrings) {
    switch (kinds[column]) {
      case BOOLEAN:
      case BYTE:
        ((LongColumnVector) vector).vector[row] = bytes[take(Byte.BYTES)];
        break;
      case SHORT:
        ((LongColumnVector) vector).vector[row] =
            LazyBinaryUtils.byteArrayToShort(bytes, take(Short.BYTES));
        break;
      case INT:
      case LONG:
      case DATE:
        ((LongColumnVector) vector).vector[row] = takeNumber(bytes);
        break;
      case FLOAT:
        ((DoubleColumnVector) vector).vector[row] =
            Float.intBitsToFloat(LazyBinaryUtils.byteArrayToInt(bytes, take(Float.BYTES)));
        break;
      case DOUBLE:
        ((DoubleColumnVector) vector).vector[row] =
            Double.longBitsToDouble(LazyBinaryUtils.byteArrayToLong(bytes, take(Double.BYTES)));
        break;
      case DECIMAL:
        decodeDecimal(bytes, (DecimalColumnVector) vector, row);
        break;
      case TIMESTAMP:
        decodeTimestamp(bytes, (TimestampColumnVector) vector, row);
        break;
      case STRING:
      case VARCHAR:
        decodeText(bytes, mostCharacters[column], (BytesColumnVector) vector, row, copiesStrings);
        break;
      default:
        throw new IllegalArgumentException("A batch does not hold " + kinds[column]);
    }
  }

  private void decodeDecimal(byte[] bytes, DecimalColumnVector vector, int row) {
    int scale = (int) takeNumber(bytes);
    int length = (int) takeNumber(bytes);
    HiveDecimalWritable decimal = vector.vector[row];
    decimal.setFromBigIntegerBytesAndScale(bytes, take(length), length, scale);
    if (!decimal.isSet() || !decimal.mutateEnforcePrecisionScale(vector.precision, vector.scale)) {
      ColumnVectors.setNull(vector, row);
      // An unset decimal throws when it is read, even behind the flag.
      decimal.setFromLong(0);
    }
  }

  private void decodeTimestamp(byte[] bytes, TimestampColumnVector vector, int row) {
    timestamp.set(bytes, take(TimestampWritableV2.getTotalLength(bytes, next)));
    int nanos = timestamp.getNanos();
    vector.time[row] = timestamp.getSeconds() * 1000 + nanos / 1_000_000;
    vector.nanos[row] = nanos;
  }

  private void decodeText(
      byte[] bytes, int characters, BytesColumnVector vector, int row, boolean copies) {
    int length = (int) takeNumber(bytes);
    int start = take(length);
    if (length > characters) {
      length = StringExpr.truncate(bytes, start, length, characters);
    }
    if (copies) {
      vector.setVal(row, bytes, start, length);
    } else {
      vector.setRef(row, bytes, start, length);
    }
  }

  private long takeNumber(byte[] bytes) {
    LazyBinaryUtils.readVLong(bytes, next, number);
    next += number.length;
    return number.value;
  }

  /** Returns where those bytes start. */
  private int take(int length) {
    next += length;
    return next - length;
  }
}
