package io.unskew.evidence.sample;

import static java.util.Collections.emptyMap;

import io.unskew.evidence.Access;
import io.unskew.evidence.Dictionary;
import io.unskew.evidence.Pipeline;
import io.unskew.plan.EncodedColumns;
import io.unskew.plan.ScanProgram;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.ToIntFunction;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/**
 * Reads a few thousand rows of the columns that a reducer will write. It is apart from the sample
 * of keys, which wide columns must not slow down or crowd out.
 */
final class DictionarySampler {
  private static final int MOST_FILES = 8;
  private static final int RUNS = 16;
  private static final int RUN_LENGTH = 512;

  private final EncodedColumns written;
  private final ScanProgram program;
  private final Tables tables;
  private final Access access;
  private volatile Map<Integer, List<Dictionary>> found = emptyMap();

  DictionarySampler(EncodedColumns written, Tables tables, Access access) {
    this.written = written;
    this.program = written.program;
    this.tables = tables;
    this.access = access;
  }

  /** Empty if the time runs out. */
  Map<Integer, List<Dictionary>> sample(Deadline deadline) throws HiveException, IOException {
    for (ScanProgram each : program.withLookups()) {
      tables.add(each.scan());
    }
    deadline.run(tables.sourceOf(program.withLookups()), Duration.ZERO, this::read);
    return found;
  }

  private void read(Reading reading) throws HiveException, IOException {
    List<WeightedDraw<SampledFile>> files =
        WeightedDraw.from(
            tables.pickFiles(program.scan(), Listing.Purpose.SAMPLE, reading),
            file -> file.length,
            MOST_FILES);
    Quota.Claim heap = reading.keep(SampledColumns.MOST_HEAP_BYTES + LookupTables.MOST_HEAP_BYTES);
    try {
      List<Integer> wanted = new ArrayList<>(written.slots);
      wanted.addAll(program.keySlots());
      wanted.addAll(written.arrivalSlots);
      LookupTables lookups = new LookupTables(tables, access, reading);
      Pipeline pipeline = new Pipeline(program, program.readableSlots(), wanted, lookups);
      if (written.slots.stream().anyMatch(pipeline::knows)
          && access.allows(pipeline.keepsExtraRows())) {
        Pass pass = new Pass(pipeline);
        heap.shrinkTo(pass.values.mostHeapBytes() + lookups.heapBytes());
        reading.forEach(
            files.size(),
            index ->
                pass.new OfFile(reading, index)
                    .read(files.get(index).item, RUNS / files.size(), RUN_LENGTH));
        found = pass.values.dictionaries();
      }
    } finally {
      heap.release();
    }
  }

  /** Its readers take turns. */
  private final class Pass {
    private final SampledColumns values = new SampledColumns(RUN_LENGTH);
    private final List<ColumnInfo> columns = new ArrayList<>();
    private final RowBinder binder;
    private int fileInTurn;

    Pass(Pipeline pipeline) {
      written.slots.stream()
          .filter(pipeline::knows)
          .forEach(slot -> values.include(slot, program.slotTypes().get(slot)));
      ToIntFunction<Object[]> key = hashOf(program.keySlots(), pipeline);
      ToIntFunction<Object[]> group = hashOf(written.arrivalSlots, pipeline);
      Pipeline.Receiver end =
          row -> values.add(row, fileInTurn, key.applyAsInt(row), group.applyAsInt(row));
      binder = new RowBinder(program, pipeline, columns, end);
    }

    private ToIntFunction<Object[]> hashOf(List<Integer> slots, Pipeline pipeline) {
      return slots.stream().allMatch(pipeline::knows) ? Pipeline.hasher(program, slots) : row -> 0;
    }

    private final class OfFile extends Rows {
      private final int file;

      OfFile(Reading reading, int file) {
        super(columns, tables, reading);
        this.file = file;
      }

      @Override
      void accept(Object[] row) throws HiveException {
        synchronized (Pass.this) {
          fileInTurn = file;
          binder.accept(row);
        }
      }
    }
  }
}
