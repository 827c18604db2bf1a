package io.unskew.remedy.ranges.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorAssignRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorExtractRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspector;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfoUtils;
import org.jspecify.annotations.Nullable;

/**
 * A row or a batch that Hive's window has emitted, with its {@link PrefixAggregate} functions'
 * values as standard writable objects.
 */
abstract class WindowOutput {
  /** Returns how many rows it holds. */
  abstract int take(Object rows);

  /** 1 where all rows share one value. */
  abstract int valuesOf(int function);

  abstract @Nullable Object get(int function, int row);

  abstract void set(int function, int row, @Nullable Object value);

  abstract Object changed();

  static final class OfRows extends WindowOutput {
    private final PrefixAggregate[] functions;
    private final StructObjectInspector inspector;
    private final List<Converter> toStandard = new ArrayList<>();
    private final List<Converter> toField = new ArrayList<>();
    private final Object[] changed;
    private final List<Object> asList;
    private Object row = new Object();
    private boolean copied;

    OfRows(PrefixAggregate[] functions, StructObjectInspector inspector) {
      this.functions = functions;
      this.inspector = inspector;
      this.changed = new Object[inspector.getAllStructFieldRefs().size()];
      this.asList = Arrays.asList(changed);
      for (PrefixAggregate function : functions) {
        ObjectInspector field =
            inspector.getAllStructFieldRefs().get(function.place).getFieldObjectInspector();
        ObjectInspector standard =
            TypeInfoUtils.getStandardWritableObjectInspectorFromTypeInfo(function.type);
        toStandard.add(ObjectInspectorConverters.getConverter(field, standard));
        toField.add(ObjectInspectorConverters.getConverter(standard, field));
      }
    }

    @Override
    int take(Object newRow) {
      row = newRow;
      copied = false;
      return 1;
    }

    @Override
    int valuesOf(int function) {
      return 1;
    }

    @Override
    @Nullable Object get(int function, int unused) {
      return toStandard.get(function).convert(fields()[functions[function].place]);
    }

    @Override
    void set(int function, int unused, @Nullable Object value) {
      fields()[functions[function].place] = toField.get(function).convert(value);
    }

    private Object[] fields() {
      for (int i = 0; !copied && i < changed.length; i++) {
        changed[i] = inspector.getStructFieldData(row, inspector.getAllStructFieldRefs().get(i));
      }
      copied = true;
      return changed;
    }

    @Override
    Object changed() {
      return asList;
    }
  }

  static final class OfBatches extends WindowOutput {
    private final int[] columns;
    private final List<VectorExtractRow> extractors = new ArrayList<>();
    private final List<VectorAssignRow> assigners = new ArrayList<>();
    private final Object[] extracted = new Object[1];
    private VectorizedRowBatch batch = new VectorizedRowBatch(0);

    OfBatches(PrefixAggregate[] functions, int[] batchColumns) throws HiveException {
      columns =
          Arrays.stream(functions).mapToInt(function -> batchColumns[function.place]).toArray();
      for (int i = 0; i < functions.length; i++) {
        extractors.add(new VectorExtractRow());
        extractors.get(i).init(new TypeInfo[] {functions[i].type}, new int[] {columns[i]});
        assigners.add(new VectorAssignRow());
        assigners.get(i).init(functions[i].type, columns[i]);
      }
    }

    @Override
    int take(Object rows) {
      batch = (VectorizedRowBatch) rows;
      return batch.size;
    }

    @Override
    int valuesOf(int function) {
      return batch.cols[columns[function]].isRepeating ? 1 : batch.size;
    }

    private int placeOf(int function, int row) {
      return batch.selectedInUse && !batch.cols[columns[function]].isRepeating
          ? batch.selected[row]
          : row;
    }

    @Override
    @Nullable Object get(int function, int row) {
      extractors.get(function).extractRow(batch, placeOf(function, row), extracted);
      return extracted[0];
    }

    @Override
    void set(int function, int row, @Nullable Object value) {
      assigners.get(function).assignRowColumn(batch, placeOf(function, row), 0, value);
    }

    @Override
    Object changed() {
      return batch;
    }
  }
}
