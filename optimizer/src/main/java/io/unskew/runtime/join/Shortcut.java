package io.unskew.runtime.join;

import io.unskew.hive.HiveCompat;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.hive.ql.exec.Operator;
import org.apache.hadoop.hive.ql.exec.vector.BytesColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.DoubleColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.LongColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.exec.vector.reducesink.VectorReduceSinkCommonOperator;
import org.apache.hadoop.hive.ql.plan.ExprNodeColumnDesc;
import org.apache.hadoop.hive.ql.plan.ExprNodeDesc;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.VectorReduceSinkDesc;
import org.apache.hadoop.hive.ql.plan.VectorReduceSinkInfo;
import org.apache.hadoop.io.WritableComparator;

/**
 * Moves the hottest key's rows from the sink's batch straight into a {@link JoinedBatch}. Otherwise
 * the sink would serialize them only for them to be decoded again, which is half of their cost.
 *
 * <p>It gives each row exactly the values that serializing would, so it serves only simple types.
 */
public final class Shortcut implements Serializable {
  private static final long serialVersionUID = 1L;

  private final int keyColumn;
  private final int[] valueColumns;

  /** For each value, the high bits of a long that its type lacks. */
  private final int[] spareBits;

  private Shortcut(int keyColumn, int[] valueColumns, int[] spareBits) {
    this.keyColumn = keyColumn;
    this.valueColumns = valueColumns;
    this.spareBits = spareBits;
  }

  /** For a native vectorized sink that sends plain columns under a key of one column. */
  public static Optional<Shortcut> around(Operator<?> sink) {
    if (!(sink instanceof VectorReduceSinkCommonOperator)) {
      return Optional.empty();
    }
    ReduceSinkDesc desc = (ReduceSinkDesc) sink.getConf();
    List<ExprNodeDesc> keys = HiveCompat.keyColumns(desc);
    List<ExprNodeDesc> values = HiveCompat.valueColumns(desc);
    if (keys.size() != 1
        || !isColumnOf(keys.get(0), "\\w*int|string")
        || !values.stream().allMatch(value -> isColumnOf(value, "\\w*int|string|double"))) {
      return Optional.empty();
    }
    VectorReduceSinkInfo columns =
        ((VectorReduceSinkDesc) ((VectorReduceSinkCommonOperator) sink).getVectorDesc())
            .getVectorReduceSinkInfo();
    return Optional.of(
        new Shortcut(
            columns.getReduceSinkKeyColumnMap()[0],
            values.isEmpty() ? new int[0] : columns.getReduceSinkValueColumnMap(),
            values.stream().mapToInt(Shortcut::spareBits).toArray()));
  }

  private static boolean isColumnOf(ExprNodeDesc expression, String types) {
    return expression instanceof ExprNodeColumnDesc && expression.getTypeString().matches(types);
  }

  private static int spareBits(ExprNodeDesc value) {
    int doublings = Arrays.asList("tinyint", "smallint", "int").indexOf(value.getTypeString());
    return doublings < 0 ? 0 : Long.SIZE - (Byte.SIZE << doublings);
  }

  /**
   * Divides a batch's rows by whether their key equals the first row of {@code key}.
   *
   * @return how many rows went to {@code hot}; the others are in {@code cold}
   */
  public int divide(VectorizedRowBatch batch, ColumnVector key, int[] hot, int[] cold) {
    ColumnVector keys = batch.cols[keyColumn];
    int hotRows = 0;
    int lastHot = -1;
    for (int i = 0; i < batch.size; i++) {
      int row = batch.selectedInUse ? batch.selected[i] : i;
      int place = keys.isRepeating ? 0 : row;
      if (shareTheirText(keys, place, lastHot) || equal(keys, place, key)) {
        hot[hotRows++] = row;
        lastHot = place;
      } else {
        cold[i - hotRows] = row;
      }
    }
    return hotRows;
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

  private static boolean isNull(ColumnVector vector, int row) {
    return !vector.noNulls && vector.isNull[row];
  }

  /** Copies some rows' values to the columns from {@code first} on. Strings stay where they are. */
  void copy(VectorizedRowBatch from, int[] rows, int count, VectorizedRowBatch to, int first) {
    for (int value = 0; value < valueColumns.length; value++) {
      ColumnVector source = from.cols[valueColumns[value]];
      ColumnVector target = to.cols[first + value];
      for (int i = 0; i < count; i++) {
        copy(source, source.isRepeating ? 0 : rows[i], target, i, spareBits[value]);
      }
    }
  }

  private static void copy(
      ColumnVector source, int from, ColumnVector target, int to, int spareBits) {
    if (isNull(source, from)) {
      target.noNulls = false;
      target.isNull[to] = true;
    } else if (source instanceof LongColumnVector) {
      // Vectorized arithmetic overflows only when its result is serialized.
      ((LongColumnVector) target).vector[to] =
          (((LongColumnVector) source).vector[from] << spareBits) >> spareBits;
    } else if (source instanceof DoubleColumnVector) {
      ((DoubleColumnVector) target).vector[to] = ((DoubleColumnVector) source).vector[from];
    } else {
      BytesColumnVector texts = (BytesColumnVector) source;
      ((BytesColumnVector) target)
          .setRef(to, texts.vector[from], texts.start[from], texts.length[from]);
    }
  }
}
