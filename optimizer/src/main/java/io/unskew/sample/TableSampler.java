package io.unskew.sample;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Access;
import io.unskew.plan.Feed;
import io.unskew.plan.Scan;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.jspecify.annotations.Nullable;

/** Reads a table once for all the feeds that scan the same folders of it. */
final class TableSampler {
  /** Feeds whose keys would take more are read for in a further job. */
  private static final long MOST_KEY_BYTES = 44_000_000;

  private final Tables tables;
  private final Access access;
  private final Scan scan;
  private final List<FeedSampler> feeds = new ArrayList<>();

  /** The heap is free once the reading thread has ended and the probe is done with the keys. */
  private final AtomicInteger heapUsers = new AtomicInteger(2);

  private volatile Quota.@Nullable Claim heap;

  private interface Action {
    void run() throws HiveException, IOException;
  }

  TableSampler(FeedSampler first, Tables tables, Access access) {
    this.tables = tables;
    this.access = access;
    this.scan = first.feed.scan();
    feeds.add(first);
  }

  /** Takes a further feed, if the same read can serve it. */
  boolean adopt(FeedSampler other) {
    return tables.identityOf(scan).equals(tables.identityOf(other.feed.scan()))
        && keyBytes(feeds) + other.mostHeapBytes() <= MOST_KEY_BYTES
        && feeds.add(other);
  }

  Source source() {
    List<Feed> read = new ArrayList<>(singletonList(feeds.get(0).feed));
    read.addAll(lookupsOf(feeds));
    return tables.sourceOf(read);
  }

  /** Runs on a thread that may be left behind. The feeds hear of all that goes wrong. */
  void read(Reading reading) {
    try {
      attempt(feeds, reading, () -> readForAll(reading));
    } finally {
      // What has been read must outlast a stop.
      settle(reading);
      shrinkHeapTo(feeds.stream().mapToLong(FeedSampler::retire).sum());
      leaveHeap();
    }
  }

  void settle(Reading reading) {
    feeds.forEach(feed -> feed.settle(reading.whyUnfinished()));
  }

  void leaveHeap() {
    if (heapUsers.decrementAndGet() == 0) {
      shrinkHeapTo(0);
    }
  }

  private void shrinkHeapTo(long bytes) {
    Quota.Claim claim = heap;
    if (claim != null) {
      claim.shrinkTo(bytes);
    }
  }

  private void readForAll(Reading reading) throws HiveException, IOException {
    List<Picked<DataFile>> files = tables.pickFiles(scan, Listing.Purpose.SAMPLE, reading);
    if (files.isEmpty()) {
      throw new NoSample(Refusal.NO_FILES);
    }
    LookupTables lookups = new LookupTables(tables, access, reading);
    for (FeedSampler feed : feeds) {
      attempt(singletonList(feed), reading, () -> feed.lookInCache(files, lookups));
    }
    List<FeedSampler> uncached = wanting(feeds);
    if (uncached.isEmpty()) {
      return;
    }
    long lookupBytes = lookupsOf(uncached).isEmpty() ? 0 : LookupTables.MOST_HEAP_BYTES;
    heap = reading.keep(keyBytes(uncached) + lookupBytes);
    for (FeedSampler feed : uncached) {
      attempt(singletonList(feed), reading, () -> feed.compile(lookups));
    }
    shrinkHeapTo(keyBytes(wanting(feeds)) + lookups.heapBytes());
    List<Picked<DataFile>> slices = slice(files);
    boolean mayCache = !lookups.leftOutByChance();
    try {
      readPasses(feeds, slices, reading, mayCache);
    } catch (NoSample tooWide) {
      if (reading.isStopped() || wanting(feeds).size() == 1) {
        throw tooWide;
      }
      // One feed's wide column must not cost the others their samples.
      for (FeedSampler feed : wanting(feeds)) {
        List<FeedSampler> alone = singletonList(feed);
        attempt(alone, reading, () -> readPasses(alone, slices, reading, mayCache));
      }
    }
  }

  private static void attempt(List<FeedSampler> concerned, Reading reading, Action action) {
    try {
      action.run();
    } catch (Throwable cause) {
      if (!reading.isStopped()) {
        concerned.forEach(feed -> feed.fail(cause));
      }
    }
  }

  private static List<FeedSampler> wanting(List<FeedSampler> some) {
    return some.stream().filter(FeedSampler::wantsRows).collect(toList());
  }

  private static long keyBytes(List<FeedSampler> some) {
    return some.stream().mapToLong(FeedSampler::mostHeapBytes).sum();
  }

  private static List<Feed> lookupsOf(List<FeedSampler> some) {
    return some.stream().flatMap(each -> each.feed.lookupsThatMatter().stream()).collect(toList());
  }

  /** Cuts a few large files so that each thread has a slice. */
  private List<Picked<DataFile>> slice(List<Picked<DataFile>> files) {
    List<Picked<DataFile>> slices = new ArrayList<>();
    double[] shares = Picked.shares(files, file -> file.length);
    for (int i = 0; i < shares.length; i++) {
      Picked<DataFile> file = files.get(i);
      long count = Math.max(1, Math.round(Reading.THREADS * shares[i]));
      if (count > 1) {
        count = Math.min(count, FileSampler.of(file.item, tables.conf).mostSlices(file.item));
      }
      for (int part = 0; part < count; part++) {
        slices.add(new Picked<>(file.item.slice(part, (int) count), file.standsFor));
      }
    }
    return slices;
  }

  private void readPasses(
      List<FeedSampler> some, List<Picked<DataFile>> files, Reading reading, boolean mayCache)
      throws HiveException, IOException {
    for (List<FeedSampler> open = wanting(some); !open.isEmpty(); open = wanting(some)) {
      reading.stopIfAsked();
      int runs = open.stream().mapToInt(FeedSampler::runs).max().orElse(1);
      readPass(open, files, runs, reading);
      wanting(open).forEach(feed -> feed.endPass(runs, mayCache));
    }
  }

  private void readPass(
      List<FeedSampler> open, List<Picked<DataFile>> files, int runs, Reading reading)
      throws HiveException, IOException {
    int runLength = open.stream().mapToInt(feed -> feed.runLength(runs)).max().orElse(1);
    List<ColumnInfo> columns = new ArrayList<>();
    Map<FeedSampler, KeyRuns> keys = new LinkedHashMap<>();
    open.forEach(feed -> keys.put(feed, feed.beginPass(files, columns)));
    double[] shares = Picked.shares(files, file -> file.length);
    reading.forEach(
        files.size(),
        index -> {
          int runsInFile = (int) Math.max(1, Math.round(runs * shares[index]));
          new SharedRows(columns, reading, keys, index, files.size())
              .read(files.get(index).item, runsInFile, runLength);
        });
  }

  /** Hands one file's rows to each feed. A feed that fails on a row fails alone. */
  private final class SharedRows extends Rows {
    private final Map<FeedSampler, KeyRuns.OfFile> takers = new LinkedHashMap<>();
    private final double phase;

    SharedRows(
        List<ColumnInfo> columns,
        Reading reading,
        Map<FeedSampler, KeyRuns> keys,
        int index,
        int files) {
      super(columns, tables, reading);
      keys.forEach((feed, runs) -> takers.put(feed, runs.new OfFile(index)));
      phase = Picked.phaseOf(index, files);
    }

    @Override
    double phase() {
      return phase;
    }

    @Override
    void accept(Object[] values) {
      for (Map.Entry<FeedSampler, KeyRuns.OfFile> taker : takers.entrySet()) {
        try {
          if (taker.getKey().wantsRows()) {
            taker.getValue().accept(values);
          }
        } catch (HiveException | RuntimeException fault) {
          taker.getKey().fail(fault);
        }
      }
    }

    @Override
    void endRun(long read, double represented) {
      takers.values().forEach(taker -> taker.endRun(read, represented));
    }

    @Override
    void endPart(double factor) {
      takers.values().forEach(taker -> taker.endPart(factor));
    }
  }
}
