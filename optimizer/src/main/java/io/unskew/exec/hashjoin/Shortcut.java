package io.unskew.exec.hashjoin;

import static io.unskew.exec.vectortail.ColumnVectors.isNull;
import static org.apache.hadoop.hive.serde2.typeinfo.TypeInfoFactory.longTypeInfo;

import io.unskew.exec.rows.KeyFormat;
import io.unskew.exec.vectortail.ColumnVectors;
import io.unskew.hive.HiveCompat;
import java.io.Serializable;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.Decimal64ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DecimalColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.TimestampColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.expressions.StringExpr;
import org.apache.hadoop.hive.ql.exec.vector.reducesink.VectorReduceSinkCommonOperator;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.VectorReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.VectorReduceSinkInfo;
import org.apache.hadoop.hive.serde2.io.HiveDecimalWritable;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.VarcharTypeInfo;
import org.apache.hadoop.io.WritableComparator;

/**
 * Moves the hottest key's rows from the sink's batch straight into a {@link JoinedBatch}. Otherwise
 * the sink would serialize them only for them to be decoded again, which is half of their cost.
 *
 * <p>It gives each row exactly the values that serializing would.
 */
public final class Shortcut implements Serializable {
  private static final long serialVersionUID = 1L;

  /** Keys of these types are equal if their vectors' numbers or bytes are. */
  private static final String KEY_TYPES = "\\w*int|date|string|varchar.*";

  private final int[] keyColumns;
  private final int[] valueColumns;
  private final TypeInfo[] valueTypes;

  private Shortcut(int[] keyColumns, int[] valueColumns, TypeInfo[] valueTypes) {
    this.keyColumns = keyColumns;
    this.valueColumns = valueColumns;
    this.valueTypes = valueTypes;
  }

  /** For a native vectorized sink that sends its batch's columns as they are. */
  public static Optional<Shortcut> around(Operator<?> sink) {
    if (!(sink instanceof VectorReduceSinkCommonOperator)) {
      return Optional.empty();
    }
    ReduceSinkDesc desc = (ReduceSinkDesc) sink.getConf();
    List<ExprNodeDesc> values = HiveCompat.valueColumns(desc);
    VectorReduceSinkInfo columns =
        ((VectorReduceSinkDesc) ((VectorReduceSinkCommonOperator) sink).getVectorDesc())
            .getVectorReduceSinkInfo();
    if (columns.getReduceSinkKeyExpressions() != null
        || columns.getReduceSinkValueExpressions() != null
        || !HiveCompat.keyColumns(desc).stream()
            .allMatch(key -> key.getTypeString().matches(KEY_TYPES))) {
      return Optional.empty();
    }
    return Optional.of(
        new Shortcut(
            columns.getReduceSinkKeyColumnMap(),
            values.isEmpty() ? new int[0] : columns.getReduceSinkValueColumnMap(),
            KeyFormat.typesOf(desc.getValueSerializeInfo())));
  }

  /**
   * Divides a batch's rows by whether their key equals the first row of {@code key}.
   *
   * @return how many rows went to {@code hot}; the others are in {@code cold}
   */
  public int divide(VectorizedRowBatch batch, ColumnVector[] key, int[] hot, int[] cold) {
    int hotRows = 0;
    int lastHot = -1;
    for (int i = 0; i < batch.size; i++) {
      int row = batch.selectedInUse ? batch.selected[i] : i;
      if (hasKey(batch, row, key, lastHot)) {
        hot[hotRows++] = row;
        lastHot = row;
      } else {
        cold[i - hotRows] = row;
      }
    }
    return hotRows;
  }

  private boolean hasKey(VectorizedRowBatch batch, int row, ColumnVector[] key, int lastHot) {
    for (int column = 0; column < key.length; column++) {
      ColumnVector keys = batch.cols[keyColumns[column]];
      if (keys.isRepeating
          ? !equal(keys, 0, key[column])
          : !shareTheirText(keys, row, lastHot) && !equal(keys, row, key[column])) {
        return false;
      }
    }
    return true;
  }

  /** Rows that were read through a dictionary point at the same bytes, which need no comparing. */
  private static boolean shareTheirText(ColumnVector keys, int row, int other) {
    if (other < 0
        || !(keys instanceof BytesColumnVector)
        || isNull(keys, row)
        || isNull(keys, other)) {
      return false;
    }
    BytesColumnVector texts = (BytesColumnVector) keys;
    return texts.start[row] == texts.start[other]
        && texts.length[row] == texts.length[other]
        && texts.vector[row] == texts.vector[other];
  }

  private static boolean equal(ColumnVector keys, int row, ColumnVector key) {
    if (isNull(keys, row) || isNull(key, 0)) {
      return isNull(keys, row) && isNull(key, 0);
    }
    if (keys instanceof LongColumnVector) {
      return ((LongColumnVector) keys).vector[row] == ((LongColumnVector) key).vector[0];
    }
    BytesColumnVector texts = (BytesColumnVector) keys;
    BytesColumnVector text = (BytesColumnVector) key;
    return texts.length[row] == text.length[0]
        && WritableComparator.compareBytes(
                texts.vector[row],
                texts.start[row],
                texts.length[row],
                text.vector[0],
                text.start[0],
                text.length[0])
            == 0;
  }

  /** Copies some rows' values to the columns from {@code first} on. Strings stay where they are. */
  void copy(VectorizedRowBatch from, int[] rows, int count, VectorizedRowBatch to, int first) {
    for (int value = 0; value < valueColumns.length; value++) {
      ColumnVector source = from.cols[valueColumns[value]];
      ColumnVector target = to.cols[first + value];
      if (source.noNulls && !source.isRepeating && valueTypes[value].equals(longTypeInfo)) {
        gather(((LongColumnVector) source).vector, rows, count, ((LongColumnVector) target).vector);
        continue;
      }
      for (int i = 0; i < count; i++) {
        int row = source.isRepeating ? 0 : rows[i];
        if (isNull(source, row)) {
          ColumnVectors.setNull(target, i);
        } else {
          copy((PrimitiveTypeInfo) valueTypes[value], source, row, target, i);
        }
      }
    }
  }

  private static void gather(long[] from, int[] rows, int count, long[] to) {
    for (int i = 0; i < count; i++) {
      to[i] = from[rows[i]];
    }
  }

  private static void copy(
      PrimitiveTypeInfo type, ColumnVector source, int from, ColumnVector target, int to) {
    if (target instanceof LongColumnVector) {
      ((LongColumnVector) target).vector[to] =
          narrowed(type, ((LongColumnVector) source).vector[from]);
    } else if (target instanceof BytesColumnVector) {
      copyText(type, (BytesColumnVector) source, from, (BytesColumnVector) target, to);
    } else if (target instanceof DecimalColumnVector) {
      copyDecimal(source, from, (DecimalColumnVector) target, to);
    } else if (target instanceof DoubleColumnVector) {
      double number = ((DoubleColumnVector) source).vector[from];
      ((DoubleColumnVector) target).vector[to] =
          type.getPrimitiveCategory() == PrimitiveCategory.FLOAT ? (float) number : number;
    } else {
      ((TimestampColumnVector) target)
          .set(to, ((TimestampColumnVector) source).asScratchTimestamp(from));
    }
  }

  /** Vectorized arithmetic overflows only when its result is serialized. */
  private static long narrowed(PrimitiveTypeInfo type, long number) {
    switch (type.getPrimitiveCategory()) {
      case LONG:
        return number;
      case BOOLEAN:
        return number == 0 ? 0 : 1;
      case BYTE:
        return (byte) number;
      case SHORT:
        return (short) number;
      default:
        return (int) number;
    }
  }

  private static void copyText(
      TypeInfo type, BytesColumnVector source, int from, BytesColumnVector target, int to) {
    int length = source.length[from];
    if (type instanceof VarcharTypeInfo && length > ((VarcharTypeInfo) type).getLength()) {
      length =
          StringExpr.truncate(
              source.vector[from],
              source.start[from],
              length,
              ((VarcharTypeInfo) type).getLength());
    }
    target.setRef(to, source.vector[from], source.start[from], length);
  }

  private static void copyDecimal(
      ColumnVector source, int from, DecimalColumnVector target, int to) {
    HiveDecimalWritable number = target.vector[to];
    if (source instanceof Decimal64ColumnVector) {
      number.deserialize64(
          ((Decimal64ColumnVector) source).vector[from], ((Decimal64ColumnVector) source).scale);
    } else {
      number.set(((DecimalColumnVector) source).vector[from]);
    }
    if (!number.mutateEnforcePrecisionScale(target.precision, target.scale)) {
      ColumnVectors.setNull(target, to);
    }
  }
}
