package io.unskew.sample;

import static java.util.Collections.emptyMap;
import static java.util.stream.Collectors.toMap;

import io.unskew.evidence.Access;
import io.unskew.evidence.Dictionary;
import io.unskew.evidence.Pipeline;
import io.unskew.plan.EncodedColumns;
import io.unskew.plan.Feed;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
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
  private static final int MOST_COLUMNS = 64;

  /** Of the sampled rows. */
  private static final double SHARE_OF_A_HOT_KEY = 0.03;

  private final Feed feed;
  private final List<Integer> slots;
  private final Tables tables;
  private final Access access;

  // The readers take turns at these.
  private final Map<Integer, Recurrence> bySlot = new HashMap<>();
  private final Map<Integer, Integer> rowsByKey = new HashMap<>();
  private boolean inFirstHalf;

  private volatile Map<Integer, Dictionary> found = emptyMap();

  DictionarySampler(EncodedColumns columns, Tables tables, Access access) {
    this.feed = columns.feed;
    this.slots = columns.slots.subList(0, Math.min(MOST_COLUMNS, columns.slots.size()));
    this.tables = tables;
    this.access = access;
  }

  /** Empty if the time runs out. */
  Map<Integer, Dictionary> sample(Deadline deadline) throws HiveException, IOException {
    for (Feed each : feed.withLookups()) {
      tables.add(each.scan());
    }
    deadline.run(tables.sourceOf(feed.withLookups()), Duration.ZERO, this::read);
    return found;
  }

  private void read(Reading reading) throws HiveException, IOException {
    List<Picked<DataFile>> files =
        Picked.from(
            tables.pickFiles(feed.scan(), Listing.Purpose.SAMPLE, reading),
            file -> file.length,
            MOST_FILES);
    Quota.Claim heap =
        reading.keep(slots.size() * Recurrence.MOST_HEAP_BYTES + LookupTables.MOST_HEAP_BYTES);
    try {
      List<Integer> wanted = new ArrayList<>(slots);
      wanted.addAll(feed.keySlots());
      Pipeline pipeline =
          new Pipeline(
              feed, feed.readableSlots(), wanted, new LookupTables(tables, access, reading));
      slots.stream().filter(pipeline::knows).forEach(slot -> bySlot.put(slot, new Recurrence()));
      if (!bySlot.isEmpty() && access.allows(pipeline.keepsExtraRows())) {
        readRuns(files, pipeline, reading);
        IntPredicate isHot = hotKeys();
        found =
            bySlot.entrySet().stream()
                .collect(toMap(Map.Entry::getKey, each -> each.getValue().dictionary(isHot)));
      }
    } finally {
      heap.release();
    }
  }

  private void readRuns(List<Picked<DataFile>> files, Pipeline pipeline, Reading reading)
      throws HiveException, IOException {
    ToIntFunction<Object[]> key =
        feed.keySlots().stream().allMatch(pipeline::knows)
            ? Pipeline.hasher(feed, feed.keySlots())
            : row -> 0;
    List<ColumnInfo> columns = new ArrayList<>();
    Intake intake = new Intake(feed, pipeline, columns, row -> add(key.applyAsInt(row), row));
    reading.forEach(
        files.size(),
        index ->
            new Halves(columns, intake, reading, index)
                .read(files.get(index).item, RUNS / files.size(), RUN_LENGTH));
  }

  private void add(int key, Object[] row) {
    rowsByKey.merge(key, 1, Integer::sum);
    bySlot.forEach((slot, values) -> values.add(key, inFirstHalf, row[slot]));
  }

  /** Where the sample shows none, any key may turn out hot. */
  private IntPredicate hotKeys() {
    double least = SHARE_OF_A_HOT_KEY * rowsByKey.values().stream().mapToInt(rows -> rows).sum();
    return rowsByKey.values().stream().anyMatch(rows -> rows >= least)
        ? key -> rowsByKey.getOrDefault(key, 0) >= least
        : key -> true;
  }

  /** Deals one file's runs to the two halves of the sample in turn. */
  private final class Halves extends Rows {
    private final Intake intake;
    private long place;

    Halves(List<ColumnInfo> columns, Intake intake, Reading reading, int file) {
      super(columns, tables, reading);
      this.intake = intake;
      this.place = (long) file * RUN_LENGTH;
    }

    @Override
    void accept(Object[] values) throws HiveException {
      synchronized (DictionarySampler.this) {
        inFirstHalf = place++ / RUN_LENGTH % 2 == 0;
        intake.accept(values);
      }
    }

    @Override
    void endRun(long read, double represented) {}

    @Override
    void endPart(double factor) {}
  }
}
