package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Pipeline;
import io.unskew.plan.ScanProgram;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Puts scanned values into a scan program's slots and sends them down it, for one thread at a time.
 */
final class RowBinder {
  private final int[] slots;
  private final int[] places;
  private final Object[] row;
  private final Pipeline.Receiver receiver;

  /**
   * Adds what the scan program needs to {@code columns}, which other programs of its table may
   * share.
   */
  RowBinder(
      ScanProgram program, Pipeline pipeline, List<ColumnInfo> columns, Pipeline.Receiver end) {
    slots =
        program.readableSlots().stream().filter(pipeline::needs).mapToInt(slot -> slot).toArray();
    places = new int[slots.length];
    for (int i = 0; i < slots.length; i++) {
      places[i] = placeIn(columns, program.scan().columns().get(slots[i]));
    }
    row = new Object[program.slotTypes().size()];
    receiver = pipeline.into(end);
  }

  private static int placeIn(List<ColumnInfo> columns, ColumnInfo column) {
    List<String> names = columns.stream().map(ColumnInfo::getInternalName).collect(toList());
    int place = names.indexOf(column.getInternalName());
    if (place < 0) {
      columns.add(column);
    }
    return place < 0 ? names.size() : place;
  }

  void accept(Object[] values) throws HiveException {
    for (int i = 0; i < slots.length; i++) {
      row[slots[i]] = values[places[i]];
    }
    receiver.accept(row);
  }
}
