package io.unskew.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Access;
import io.unskew.evidence.Pipeline;
import io.unskew.plan.Feed;
import io.unskew.plan.Step;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.objectinspector.ObjectInspectorUtils;

/** Loads the small tables that a feed joins on its way, so that a key may come from one of them. */
final class LookupTables implements Pipeline.Tables {
  private static final int MOST_ROWS = 200_000;
  private static final long MOST_FILE_BYTES = 32 << 20;

  /** For all the lookups of one feed together. */
  private static final long MOST_HEAP_BYTES = 20 << 20;

  private final Tables tables;
  private final Map<Feed, List<Picked<DataFile>>> files;
  private final Access access;
  private final BooleanSupplier stopped;
  private long heapBytes;

  /** {@code files} lacks the feeds whose tables cannot be read. */
  LookupTables(
      Tables tables,
      Map<Feed, List<Picked<DataFile>>> files,
      Access access,
      BooleanSupplier stopped) {
    this.tables = tables;
    this.files = files;
    this.access = access;
    this.stopped = stopped;
  }

  @Override
  public Optional<Map<Integer, List<Object[]>>> load(Step.Lookup lookup, List<Integer> wantedFills)
      throws HiveException, IOException {
    Map<Integer, List<Object[]>> table = new HashMap<>();
    long heapBefore = heapBytes;
    try {
      for (Map.Entry<Feed, List<Integer>> source : lookup.sources.entrySet()) {
        List<Integer> slots =
            wantedFills.stream()
                .map(fill -> source.getValue().get(lookup.fills().indexOf(fill)))
                .collect(toList());
        loadInto(table, source.getKey(), slots);
      }
    } catch (NoSample tooLarge) {
      heapBytes = heapBefore;
      return Optional.empty();
    }
    return lookup.sources.isEmpty() ? Optional.empty() : Optional.of(table);
  }

  private void loadInto(Map<Integer, List<Object[]>> table, Feed feed, List<Integer> slots)
      throws HiveException, IOException {
    List<Picked<DataFile>> ofFeed = files.get(feed);
    if (ofFeed == null
        || ofFeed.stream().mapToDouble(file -> file.item.length).sum() > MOST_FILE_BYTES) {
      throw tooLarge();
    }
    List<Integer> wanted =
        Stream.concat(feed.keySlots().stream(), slots.stream()).collect(toList());
    Pipeline pipeline = new Pipeline(feed, feed.readableSlots(), wanted, this);
    if (!pipeline.knows(wanted)
        || !access.allows(pipeline.keepsExtraRows())
        || ofFeed.stream().anyMatch(file -> file.standsFor > 1)) {
      throw tooLarge();
    }
    Loader loader = new Loader(feed, pipeline, slots, table);
    for (Picked<DataFile> file : ofFeed) {
      loader.read(file.item, 1, loader.rowsLeft);
    }
  }

  private static NoSample tooLarge() {
    return new NoSample("an earlier join's table cannot be read whole");
  }

  private final class Loader extends Rows {
    private final Feed feed;
    private final List<Integer> slots;
    private final ToIntFunction<Object[]> key;
    private final Map<Integer, List<Object[]>> table;
    private final Pipeline.Receiver receiver;
    private int rowsLeft = MOST_ROWS;

    Loader(Feed feed, Pipeline pipeline, List<Integer> slots, Map<Integer, List<Object[]>> table) {
      super(feed, pipeline, tables, () -> stopped.getAsBoolean() || heapBytes > MOST_HEAP_BYTES);
      this.feed = feed;
      this.slots = slots;
      this.key = Pipeline.hasher(feed, feed.keySlots());
      this.table = table;
      this.receiver = pipeline.into(this::keep);
    }

    @Override
    void accept(Object[] row) throws HiveException {
      receiver.accept(row);
    }

    private void keep(Object[] row) {
      if (!Pipeline.hasNull(row, feed.keySlots())) {
        Object[] values = new Object[slots.size()];
        for (int i = 0; i < values.length; i++) {
          int slot = slots.get(i);
          values[i] =
              ObjectInspectorUtils.copyToStandardObject(
                  row[slot], Pipeline.inspector(feed.slotTypes().get(slot)));
          heapBytes += 48 + 2L * String.valueOf(values[i]).length();
        }
        table.computeIfAbsent(key.applyAsInt(row), hash -> new ArrayList<>(1)).add(values);
        heapBytes += 128;
      }
    }

    @Override
    void endRun(long read, double represented) throws NoSample {
      rowsLeft -= (int) read;
      if (represented > read || rowsLeft <= 0) {
        throw tooLarge();
      }
    }

    @Override
    void endPart(double factor) throws NoSample {
      if (factor > 1) {
        throw tooLarge();
      }
    }
  }
}
