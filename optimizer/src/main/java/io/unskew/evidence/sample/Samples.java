package io.unskew.evidence.sample;

import io.unskew.evidence.Access;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Takes one probe's samples, and holds the server's heap for them until it is closed. */
public final class Samples implements AutoCloseable {
  private final Access access;
  private final Deadline deadline;
  private final List<TableSampler> taken = new ArrayList<>();

  public Samples(Access access, Deadline deadline) {
    this.access = access;
    this.deadline = deadline;
  }

  /** Starts with the largest table. Afterwards each scan program has its result. */
  public void take(Collection<ScanProgramSampler> programs, Tables tables)
      throws HiveException, IOException {
    List<ScanProgramSampler> largestFirst = new ArrayList<>(programs);
    largestFirst.sort(Comparator.comparingDouble(each -> -each.program.scan().estimatedRows()));
    List<TableSampler> reads = new ArrayList<>();
    for (ScanProgramSampler program : largestFirst) {
      if (reads.stream().noneMatch(read -> read.adopt(program))) {
        reads.add(new TableSampler(program, tables, access));
      }
    }
    taken.addAll(reads);
    Map<TableSampler, Reading> started = new LinkedHashMap<>();
    try {
      for (TableSampler read : reads) {
        started.put(read, deadline.startAhead(read.source(), read::read));
      }
      for (Reading reading : started.values()) {
        deadline.finish(reading);
      }
    } finally {
      started.values().forEach(Reading::stop);
    }
    started.forEach(TableSampler::settle);
  }

  @Override
  public void close() {
    taken.forEach(TableSampler::leaveHeap);
    taken.clear();
  }
}
