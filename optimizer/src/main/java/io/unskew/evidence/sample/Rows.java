package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Pipeline;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.jspecify.annotations.Nullable;

/** Takes the rows that a {@link FileSampler} reads from one file, as values of some columns. */
abstract class Rows {
  /** A file's buffers and its footer. */
  private static final long LEAST_HEAP_BYTES = 1_000_000;

  private final List<ColumnInfo> columns;
  private final Object[] row;
  private final Tables tables;
  private final Reading reading;
  private final Reading.OpenHeap heap;
  private final List<Consumer<Object>> fillers = new ArrayList<>();
  private long readInRun;

  Rows(List<ColumnInfo> columns, Tables tables, Reading reading) {
    this.columns = columns;
    this.row = new Object[columns.size()];
    this.tables = tables;
    this.reading = reading;
    this.heap = reading.new OpenHeap();
  }

  /** Takes a row as it is scanned. The array and its values are reused. */
  abstract void accept(Object[] values) throws HiveException, IOException;

  /** Whether the file is to be read whole, not in runs. */
  boolean wantsAll() {
    return false;
  }

  /** The file says that it has so many rows. */
  void expect(long rows) throws NoSample {}

  /** The {@code read} rows since the last call stand for {@code represented} rows of the file. */
  void endRun(long read, double represented) throws IOException {}

  /** The runs since the last call stand for so many times as many rows as they said. */
  void endPart(double factor) throws IOException {}

  /** How far into each stretch of a file its run lies, between 0 and 1. */
  double phase() {
    return 0.5;
  }

  final void endRun(double represented) throws IOException {
    endRun(readInRun, represented);
    readInRun = 0;
  }

  final void read(SampledFile file, int runs, int runLength) throws HiveException, IOException {
    try {
      reserveHeap(LEAST_HEAP_BYTES);
      FileSampler.of(file, tables.conf).sample(file, runs, runLength, this);
    } finally {
      heap.close();
    }
    endPart(1);
  }

  /** Waits until the file that is being read may take so much heap in all. */
  final void reserveHeap(long bytes) throws NoSample {
    heap.growTo(bytes);
  }

  /** The needed columns that are in the file, not in the name of its partition. */
  final List<String> storedColumns(SampledFile file) {
    return columns.stream()
        .map(ColumnInfo::getInternalName)
        .filter(file.columnNames()::contains)
        .collect(toList());
  }

  /** Prepares for a file's rows, and returns the places of the fields that are needed. */
  final List<Integer> begin(SampledFile file, StructObjectInspector inspector) {
    fillers.clear();
    List<? extends StructField> fields = inspector.getAllStructFieldRefs();
    List<Integer> places = new ArrayList<>();
    for (int i = 0; i < row.length; i++) {
      int slot = i;
      ColumnInfo column = columns.get(slot);
      int place = placeOf(column.getInternalName(), file, fields);
      if (place < 0) {
        row[slot] = partitionValue(column, file);
      } else {
        StructField field = fields.get(place);
        Converter toSlot =
            ObjectInspectorConverters.getConverter(
                field.getFieldObjectInspector(), Pipeline.inspector(column.getType()));
        fillers.add(
            record -> row[slot] = toSlot.convert(inspector.getStructFieldData(record, field)));
        places.add(place);
      }
    }
    return places;
  }

  /** By name, or else by position, as in files written before a column was renamed. */
  private static int placeOf(String column, SampledFile file, List<? extends StructField> fields) {
    for (int place = 0; place < fields.size(); place++) {
      if (fields.get(place).getFieldName().equalsIgnoreCase(column)) {
        return place;
      }
    }
    int position = file.columnNames().indexOf(column);
    return position < fields.size() ? position : -1;
  }

  /** Also NULL for a column that was added after the file was written. */
  private @Nullable Object partitionValue(ColumnInfo column, SampledFile file) {
    Map<String, String> partition = file.partition.getPartSpec();
    String text = partition == null ? null : partition.get(column.getInternalName());
    return text == null || text.equals(tables.defaultPartition)
        ? null
        : Pipeline.fromText(text, column.getType());
  }

  final void add(Object record) throws HiveException, IOException {
    stopIfAsked();
    readInRun++;
    for (Consumer<Object> filler : fillers) {
      filler.accept(record);
    }
    accept(row);
  }

  final void stopIfAsked() throws NoSample {
    reading.stopIfAsked();
  }
}
