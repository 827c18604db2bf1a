package io.unskew.exec.vectortail;

import java.util.Arrays;
import org.apache.hadoop.hive.common.type.Timestamp;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.serde2.io.ByteWritable;
import org.apache.hadoop.hive.serde2.io.DateWritableV2;
import org.apache.hadoop.hive.serde2.io.DoubleWritable;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.io.HiveVarcharWritable;
import org.apache.hadoop.hive.serde2.io.ShortWritable;
import org.apache.hadoop.hive.serde2.io.TimestampWritableV2;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BooleanWritable;
import org.apache.hadoop.io.FloatWritable;
import org.apache.hadoop.io.IntWritable;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;

/**
 * Shows one row of a batch after another to row-mode code. Hive's own extractor allocates each
 * value, and passes a VARCHAR through a Java string, which loses the bytes that are not UTF-8.
 */
final class BatchRow {
  private final BatchColumns columns;
  private final Reader[] readers;
  private final ColumnVector[] vectors;
  private final Object[] row;

  /** The columns whose values differ within the current batch. */
  private final int[] varying;

  private int varyingCount;

  /** Gives a value that is not NULL, in an object that it uses again. */
  private interface Reader {
    Object read(ColumnVector vector, int index);
  }

  BatchRow(BatchColumns columns) {
    this.columns = columns;
    this.readers = Arrays.stream(columns.types).map(BatchRow::readerOf).toArray(Reader[]::new);
    this.vectors = new ColumnVector[readers.length];
    this.row = new Object[readers.length];
    this.varying = new int[readers.length];
  }

  ObjectInspector inspector() {
    return BatchColumns.inspectorOf(Arrays.asList(columns.names), Arrays.asList(columns.types));
  }

  void start(VectorizedRowBatch batch) {
    varyingCount = 0;
    for (int column = 0; column < row.length; column++) {
      vectors[column] = batch.cols[columns.places[column]];
      if (vectors[column].isRepeating) {
        read(column, 0);
      } else {
        varying[varyingCount++] = column;
      }
    }
  }

  /** Whether all rows of the current batch are the same. */
  boolean repeats() {
    return varyingCount == 0;
  }

  /** Valid until the next call. */
  Object[] at(int index) {
    for (int i = 0; i < varyingCount; i++) {
      read(varying[i], index);
    }
    return row;
  }

  private void read(int column, int index) {
    ColumnVector vector = vectors[column];
    row[column] = ColumnVectors.isNull(vector, index) ? null : readers[column].read(vector, index);
  }

  private interface Setter<W> {
    void set(W writable, ColumnVector vector, int index);
  }

  private static <W> Reader into(W writable, Setter<W> setter) {
    return (vector, index) -> {
      setter.set(writable, vector, index);
      return writable;
    };
  }

  private static Reader readerOf(TypeInfo type) {
    switch (((PrimitiveTypeInfo) type).getPrimitiveCategory()) {
      case BOOLEAN:
        return into(new BooleanWritable(), (to, from, i) -> to.set(whole(from, i) != 0));
      case BYTE:
        return into(new ByteWritable(), (to, from, i) -> to.set((byte) whole(from, i)));
      case SHORT:
        return into(new ShortWritable(), (to, from, i) -> to.set((short) whole(from, i)));
      case INT:
        return into(new IntWritable(), (to, from, i) -> to.set((int) whole(from, i)));
      case LONG:
        return into(new LongWritable(), (to, from, i) -> to.set(whole(from, i)));
      case DATE:
        return into(new DateWritableV2(), (to, from, i) -> to.set((int) whole(from, i)));
      case FLOAT:
        return into(new FloatWritable(), (to, from, i) -> to.set((float) real(from, i)));
      case DOUBLE:
        return into(new DoubleWritable(), (to, from, i) -> to.set(real(from, i)));
      case DECIMAL:
        return into(new HiveDecimalWritable(), BatchRow::readDecimal);
      case TIMESTAMP:
        return into(new TimestampWritableV2(), BatchRow::readTimestamp);
      case STRING:
        return strings();
      case VARCHAR:
        return into(
            new HiveVarcharWritable(), (to, from, i) -> readText(to.getTextValue(), from, i));
      default:
        throw new IllegalArgumentException("A batch does not hold " + type);
    }
  }

  /** {@code conv} tells an empty string by the size of its array. */
  private static Reader strings() {
    Text empty = new Text();
    Reader others = into(new Text(), BatchRow::readText);
    return (vector, index) ->
        ((BytesColumnVector) vector).length[index] == 0 ? empty : others.read(vector, index);
  }

  private static long whole(ColumnVector vector, int index) {
    return ((LongColumnVector) vector).vector[index];
  }

  private static double real(ColumnVector vector, int index) {
    return ((DoubleColumnVector) vector).vector[index];
  }

  private static void readDecimal(HiveDecimalWritable to, ColumnVector from, int index) {
    if (from instanceof Decimal64ColumnVector) {
      to.deserialize64(whole(from, index), ((Decimal64ColumnVector) from).scale);
    } else {
      to.set(((DecimalColumnVector) from).vector[index]);
    }
  }

  private static void readTimestamp(TimestampWritableV2 to, ColumnVector from, int index) {
    TimestampColumnVector times = (TimestampColumnVector) from;
    to.set(Timestamp.ofEpochMilli(times.getTime(index), times.getNanos(index)));
  }

  private static void readText(Text to, ColumnVector from, int index) {
    BytesColumnVector texts = (BytesColumnVector) from;
    if (texts.length[index] == 0) {
      to.clear(); // An empty text may have no array.
    } else {
      to.set(texts.vector[index], texts.start[index], texts.length[index]);
    }
  }
}
