package io.unskew.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Pipeline;
import io.unskew.plan.Feed;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorConverters.Converter;
import org.apache.hadoop.hive.serde2.objectinspector.StructField;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.jspecify.annotations.Nullable;

/** Takes the rows that a {@link FileSampler} reads, and fills the slots of a feed with them. */
abstract class Rows {
  private final List<ColumnInfo> scanColumns;
  private final List<Integer> slots;
  private final Object[] row;

  private final Tables tables;
  private final BooleanSupplier stopped;
  private final List<Consumer<Object>> fillers = new ArrayList<>();
  private Runnable freeHeap = () -> {};
  private long readInRun;

  Rows(Feed feed, Pipeline pipeline, Tables tables, BooleanSupplier stopped) {
    this.scanColumns = feed.scan().columns();
    this.slots = feed.readableSlots().stream().filter(pipeline::needs).collect(toList());
    this.row = new Object[feed.slotTypes().size()];

    this.tables = tables;
    this.stopped = stopped;
  }

  /** Takes a row as it is scanned, to send it down the feed. */
  abstract void accept(Object[] slotValues) throws HiveException;

  /** The {@code read} rows since the last call stand for {@code represented} rows of the file. */
  abstract void endRun(long read, double represented) throws IOException;

  /** The runs since the last call stand for so many times as many rows as they said. */
  abstract void endPart(double factor) throws IOException;

  /** How far into each stretch of a file its run lies, between 0 and 1. */
  double phase() {
    return 0.5;
  }

  final void endRun(double represented) throws IOException {
    endRun(readInRun, represented);
    readInRun = 0;
  }

  final void read(DataFile file, int runs, int runLength) throws HiveException, IOException {
    stopIfAsked();
    try {
      FileSampler.of(file, tables.conf).sample(file, runs, runLength, this);
    } finally {
      releaseHeap();
    }
    endPart(1);
  }

  /** Waits until the file that is being read may take so much heap in all. */
  final void reserveHeap(long bytes) throws NoSample {
    // Files that each held a part while they waited for more would wait for ever.
    releaseHeap();
    freeHeap = tables.heap.reserve(bytes);
  }

  private void releaseHeap() {
    freeHeap.run();
    freeHeap = () -> {};
  }

  /** The needed columns that are in the file, not in the name of its partition. */
  final List<String> storedColumns(DataFile file) {
    return slots.stream()
        .map(slot -> scanColumns.get(slot).getInternalName())
        .filter(file.columnNames()::contains)
        .collect(toList());
  }

  /** Prepares for a file's rows, and returns the places of the fields that are needed. */
  final List<Integer> begin(DataFile file, StructObjectInspector inspector) {
    fillers.clear();
    List<? extends StructField> fields = inspector.getAllStructFieldRefs();
    List<Integer> places = new ArrayList<>();
    for (int slot : slots) {
      ColumnInfo column = scanColumns.get(slot);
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
  private static int placeOf(String column, DataFile file, List<? extends StructField> fields) {
    for (int place = 0; place < fields.size(); place++) {
      if (fields.get(place).getFieldName().equalsIgnoreCase(column)) {
        return place;
      }
    }
    int position = file.columnNames().indexOf(column);
    return position < fields.size() ? position : -1;
  }

  /** Also NULL for a column that was added after the file was written. */
  private @Nullable Object partitionValue(ColumnInfo column, DataFile file) {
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
    if (stopped.getAsBoolean()) {
      throw NoSample.late();
    }
  }
}
