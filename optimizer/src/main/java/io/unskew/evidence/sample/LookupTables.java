package io.unskew.evidence.sample;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Access;
import io.unskew.evidence.Pipeline;
import io.unskew.plan.Opaque;
import io.unskew.plan.Scan;
import io.unskew.plan.ScanProgram;
import io.unskew.plan.Step;
import io.unskew.verdict.Gap;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;

/**
 * Loads the small tables that scan programs join on their way, so that a key may come from one of
 * them.
 */
final class LookupTables implements Pipeline.Tables {
  /** For all the lookups of one table's scan programs together. */
  static final long MOST_HEAP_BYTES = 20_000_000;

  private static final int MOST_ROWS = 200_000;
  private static final int MOST_FILES = Listing.Purpose.LOOKUP.mostFiles;
  private static final long MOST_FILE_BYTES = 32_000_000;

  private final Tables tables;
  private final Access access;
  private final Reading reading;

  /** The time that is kept for the table which looks these up. */
  private final long spareNanos;

  /** Each join of a chain looks up the tables of all the joins before it. */
  private final Map<List<Object>, Table> loaded = new HashMap<>();

  private final Map<List<Object>, Pipeline.Unavailable> refused = new HashMap<>();
  private final AtomicLong heapBytes = new AtomicLong();
  private volatile boolean ranOutOfTime;
  private volatile boolean ranOutOfHeap;

  LookupTables(Tables tables, Access access, Reading reading) {
    this.tables = tables;
    this.access = access;
    this.reading = reading;
    this.spareNanos = reading.nanosLeft() / 3;
  }

  long heapBytes() {
    return heapBytes.get();
  }

  /** Whether a table was left out that might be loaded another time, or for fewer scan programs. */
  boolean leftOutByChance() {
    return ranOutOfTime || (ranOutOfHeap && !loaded.isEmpty());
  }

  /** The files that would be loaded; none if the table cannot be. */
  List<WeightedDraw<SampledFile>> filesOrNone(Scan scan) throws HiveException, IOException {
    try {
      return files(scan);
    } catch (NoSample leftOut) {
      reading.stopIfAsked();
      return emptyList();
    }
  }

  private List<WeightedDraw<SampledFile>> files(Scan scan) throws HiveException, IOException {
    require(tables.foldersOf(scan).size() <= MOST_FILES);
    requireFewBytes(tables.statedBytes(scan));
    List<WeightedDraw<SampledFile>> files = tables.pickFiles(scan, Listing.Purpose.LOOKUP, reading);
    requireFewBytes(files.stream().mapToLong(file -> file.item.length).sum());
    require(files.stream().allMatch(file -> file.standsFor <= 1));
    return files;
  }

  private static void requireFewBytes(long bytes) throws NoSample {
    require(bytes <= MOST_FILE_BYTES);
  }

  private static void requireFewRows(long rows) throws NoSample {
    require(rows <= MOST_ROWS);
  }

  private static void require(boolean isSmall) throws NoSample {
    if (!isSmall) {
      throw new NoSample(Refusal.TOO_LARGE_TO_LOAD);
    }
  }

  @Override
  public Pipeline.Loaded load(Step.Lookup lookup, List<Integer> wantedFills)
      throws HiveException, IOException, Pipeline.Unavailable {
    if (lookup.sources.isEmpty()) {
      throw new Pipeline.Unavailable(Opaque.UNTRACED.gap());
    }
    Map<ScanProgram, List<Integer>> sources = new LinkedHashMap<>();
    List<Object> request = new ArrayList<>();
    lookup.sources.forEach(
        (program, slots) -> {
          List<Integer> wanted =
              wantedFills.stream()
                  .map(fill -> slots.get(lookup.fills().indexOf(fill)))
                  .collect(toList());
          sources.put(program, wanted);
          request.add(wanted);
          program
              .withLookups()
              .forEach(
                  each -> request.add(asList(each.toString(), tables.identityOf(each.scan()))));
        });
    Pipeline.Unavailable refusal = refused.get(request);
    if (refusal != null) {
      throw refusal;
    }
    Table known = loaded.get(request);
    return known == null ? load(request, sources) : known;
  }

  private Table load(List<Object> request, Map<ScanProgram, List<Integer>> sources)
      throws HiveException, IOException, Pipeline.Unavailable {
    Table table = new Table();
    try {
      for (Map.Entry<ScanProgram, List<Integer>> source : sources.entrySet()) {
        loadInto(table, source.getKey(), source.getValue());
      }
    } catch (Pipeline.Unavailable refusal) {
      heapBytes.addAndGet(-table.bytes);
      refused.put(request, refusal);
      throw refusal;
    }
    loaded.put(request, table);
    return table;
  }

  private void loadInto(Table table, ScanProgram program, List<Integer> slots)
      throws HiveException, IOException, Pipeline.Unavailable {
    List<Integer> wanted =
        Stream.concat(slots.stream(), program.keySlots().stream()).collect(toList());
    try {
      List<WeightedDraw<SampledFile>> files = files(program.scan());
      Pipeline pipeline = new Pipeline(program, program.readableSlots(), wanted, this);
      Optional<Gap> obstacle = pipeline.obstacleTo(wanted);
      if (obstacle.isPresent()) {
        throw new Pipeline.Unavailable(obstacle.get());
      }
      if (!access.allows(pipeline.keepsExtraRows())) {
        throw new NoSample(Refusal.HIDDEN_ROWS);
      }
      table.keepsExtraRows |= pipeline.keepsExtraRows();
      List<ColumnInfo> columns = new ArrayList<>();
      ToIntFunction<Object[]> key = Pipeline.hasher(program, program.keySlots());
      RowBinder binder =
          new RowBinder(program, pipeline, columns, row -> table.keep(program, key, slots, row));
      reading.forEach(
          files.size(),
          i -> new Loader(columns, binder, table).read(files.get(i).item, 1, MOST_ROWS));
    } catch (NoSample missing) {
      reading.stopIfAsked();
      throw new Pipeline.Unavailable(
          new Gap(missing.gap().cause, Optional.of(program.scan().name())));
    }
  }

  /** Its readers take turns. */
  private final class Table implements Pipeline.Loaded {
    private final Map<Integer, List<Object[]>> rowsByKey = new HashMap<>();
    private long rowsRead;
    private long bytes;
    private boolean keepsExtraRows;

    @Override
    public Map<Integer, List<Object[]>> rowsByKey() {
      return rowsByKey;
    }

    @Override
    public boolean keepsExtraRows() {
      return keepsExtraRows;
    }

    void keep(ScanProgram program, ToIntFunction<Object[]> key, List<Integer> slots, Object[] row) {
      if (!Pipeline.hasNull(row, program.keySlots())) {
        Object[] values = new Object[slots.size()];
        long ofRow = 128;
        for (int i = 0; i < values.length; i++) {
          int slot = slots.get(i);
          values[i] =
              ObjectInspectorUtils.copyToStandardObject(
                  row[slot], Pipeline.inspector(program.slotTypes().get(slot)));
          ofRow += 48 + 2L * String.valueOf(values[i]).length();
        }
        rowsByKey.computeIfAbsent(key.applyAsInt(row), hash -> new ArrayList<>(1)).add(values);
        bytes += ofRow;
        heapBytes.addAndGet(ofRow);
      }
    }
  }

  private final class Loader extends Rows {
    private final RowBinder binder;
    private final Table table;

    Loader(List<ColumnInfo> columns, RowBinder binder, Table table) {
      super(columns, tables, reading);
      this.binder = binder;
      this.table = table;
    }

    @Override
    boolean wantsAll() {
      return true;
    }

    @Override
    void expect(long rows) throws NoSample {
      requireFewRows(rows);
    }

    @Override
    void accept(Object[] values) throws HiveException, NoSample {
      synchronized (table) {
        table.rowsRead++;
        requireFewRows(table.rowsRead);
        binder.accept(values);
      }
      if (heapBytes.get() > MOST_HEAP_BYTES) {
        ranOutOfHeap = true;
        throw new NoSample(Refusal.TOO_LARGE_TO_LOAD);
      }
      if (reading.nanosLeft() < spareNanos) {
        ranOutOfTime = true;
        throw NoSample.late();
      }
    }
  }
}
