package io.unskew.evidence.sample;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Access;
import io.unskew.plan.Scan;
import io.unskew.plan.ScanProgram;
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

/** Reads a table once for all the scan programs that scan the same folders of it. */
final class TableSampler {
  /** Scan programs whose keys would take more are read for in a further job. */
  private static final long MOST_KEY_BYTES = 44_000_000;

  private final Tables tables;
  private final Access access;
  private final Scan scan;
  private final List<ScanProgramSampler> programs = new ArrayList<>();

  /** The heap is free once the reading thread has ended and the optimizer is done with the keys. */
  private final AtomicInteger heapUsers = new AtomicInteger(2);

  private volatile Quota.@Nullable Claim heap;

  private interface Action {
    void run() throws HiveException, IOException;
  }

  TableSampler(ScanProgramSampler first, Tables tables, Access access) {
    this.tables = tables;
    this.access = access;
    this.scan = first.program.scan();
    programs.add(first);
  }

  /** Takes a further scan program, if the same read can serve it. */
  boolean adopt(ScanProgramSampler other) {
    return tables.identityOf(scan).equals(tables.identityOf(other.program.scan()))
        && keyBytes(programs) + other.mostHeapBytes() <= MOST_KEY_BYTES
        && programs.add(other);
  }

  Source source() {
    List<ScanProgram> read = new ArrayList<>(singletonList(programs.get(0).program));
    read.addAll(lookupsOf(programs));
    return tables.sourceOf(read);
  }

  /** Runs on a thread that may be left behind. The scan programs hear of all that goes wrong. */
  void read(Reading reading) {
    try {
      attempt(programs, reading, () -> readForAll(reading));
    } finally {
      // What has been read must outlast a stop.
      settle(reading);
      shrinkHeapTo(programs.stream().mapToLong(ScanProgramSampler::retire).sum());
      leaveHeap();
    }
  }

  void settle(Reading reading) {
    programs.forEach(program -> program.settle(reading.whyUnfinished()));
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
    List<WeightedDraw<SampledFile>> files = tables.pickFiles(scan, Listing.Purpose.SAMPLE, reading);
    if (files.isEmpty()) {
      throw new NoSample(Refusal.NO_FILES);
    }
    LookupTables lookups = new LookupTables(tables, access, reading);
    for (ScanProgramSampler program : programs) {
      attempt(singletonList(program), reading, () -> program.lookInCache(files, lookups));
    }
    List<ScanProgramSampler> uncached = wanting(programs);
    if (uncached.isEmpty()) {
      return;
    }
    long lookupBytes = lookupsOf(uncached).isEmpty() ? 0 : LookupTables.MOST_HEAP_BYTES;
    heap = reading.keep(keyBytes(uncached) + lookupBytes);
    for (ScanProgramSampler program : uncached) {
      attempt(singletonList(program), reading, () -> program.compile(lookups));
    }
    shrinkHeapTo(keyBytes(wanting(programs)) + lookups.heapBytes());
    List<WeightedDraw<SampledFile>> slices = slice(files);
    boolean mayCache = !lookups.leftOutByChance();
    try {
      readPasses(programs, slices, reading, mayCache);
    } catch (NoSample tooWide) {
      if (reading.isStopped() || wanting(programs).size() == 1) {
        throw tooWide;
      }
      // One scan program's wide column must not cost the others their samples.
      for (ScanProgramSampler program : wanting(programs)) {
        List<ScanProgramSampler> alone = singletonList(program);
        attempt(alone, reading, () -> readPasses(alone, slices, reading, mayCache));
      }
    }
  }

  private static void attempt(List<ScanProgramSampler> concerned, Reading reading, Action action) {
    try {
      action.run();
    } catch (Throwable cause) {
      if (!reading.isStopped()) {
        concerned.forEach(program -> program.fail(cause));
      }
    }
  }

  private static List<ScanProgramSampler> wanting(List<ScanProgramSampler> some) {
    return some.stream().filter(ScanProgramSampler::wantsRows).collect(toList());
  }

  private static long keyBytes(List<ScanProgramSampler> some) {
    return some.stream().mapToLong(ScanProgramSampler::mostHeapBytes).sum();
  }

  private static List<ScanProgram> lookupsOf(List<ScanProgramSampler> some) {
    return some.stream()
        .flatMap(each -> each.program.lookupsThatMatter().stream())
        .collect(toList());
  }

  /** Cuts a few large files so that each thread has a slice. */
  private List<WeightedDraw<SampledFile>> slice(List<WeightedDraw<SampledFile>> files) {
    List<WeightedDraw<SampledFile>> slices = new ArrayList<>();
    double[] shares = WeightedDraw.shares(files, file -> file.length);
    for (int i = 0; i < shares.length; i++) {
      WeightedDraw<SampledFile> file = files.get(i);
      long count = Math.max(1, Math.round(Reading.THREADS * shares[i]));
      if (count > 1) {
        count = Math.min(count, FileSampler.of(file.item, tables.conf).mostSlices(file.item));
      }
      for (int part = 0; part < count; part++) {
        slices.add(new WeightedDraw<>(file.item.slice(part, (int) count), file.standsFor));
      }
    }
    return slices;
  }

  private void readPasses(
      List<ScanProgramSampler> some,
      List<WeightedDraw<SampledFile>> files,
      Reading reading,
      boolean mayCache)
      throws HiveException, IOException {
    for (List<ScanProgramSampler> open = wanting(some); !open.isEmpty(); open = wanting(some)) {
      reading.stopIfAsked();
      int runs = open.stream().mapToInt(ScanProgramSampler::runs).max().orElse(1);
      readPass(open, files, runs, reading);
      wanting(open).forEach(program -> program.endPass(runs, mayCache));
    }
  }

  private void readPass(
      List<ScanProgramSampler> open,
      List<WeightedDraw<SampledFile>> files,
      int runs,
      Reading reading)
      throws HiveException, IOException {
    int runLength = open.stream().mapToInt(program -> program.runLength(runs)).max().orElse(1);
    List<ColumnInfo> columns = new ArrayList<>();
    Map<ScanProgramSampler, KeyRuns> keys = new LinkedHashMap<>();
    open.forEach(program -> keys.put(program, program.beginPass(files, columns)));
    double[] shares = WeightedDraw.shares(files, file -> file.length);
    reading.forEach(
        files.size(),
        index -> {
          int runsInFile = (int) Math.max(1, Math.round(runs * shares[index]));
          new SharedRows(columns, reading, keys, index, files.size())
              .read(files.get(index).item, runsInFile, runLength);
        });
  }

  /** Hands one file's rows to each scan program. A scan program that fails on a row fails alone. */
  private final class SharedRows extends Rows {
    private final Map<ScanProgramSampler, KeyRuns.OfFile> takers = new LinkedHashMap<>();
    private final double phase;

    SharedRows(
        List<ColumnInfo> columns,
        Reading reading,
        Map<ScanProgramSampler, KeyRuns> keys,
        int index,
        int files) {
      super(columns, tables, reading);
      keys.forEach((program, runs) -> takers.put(program, runs.new OfFile(index)));
      phase = WeightedDraw.phaseOf(index, files);
    }

    @Override
    double phase() {
      return phase;
    }

    @Override
    void accept(Object[] values) {
      for (Map.Entry<ScanProgramSampler, KeyRuns.OfFile> taker : takers.entrySet()) {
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
