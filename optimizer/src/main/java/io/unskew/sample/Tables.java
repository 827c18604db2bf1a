package io.unskew.sample;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Partitions;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Feed;
import io.unskew.plan.Scan;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.mapred.JobConf;
import org.jspecify.annotations.Nullable;

/** The tables behind one feed: the one that it scans and those that it looks up. */
public final class Tables {
  private static final int MOST_FILES = 64;
  private static final int MOST_ENTRIES_PER_FOLDER = 10_000;

  final JobConf conf;
  final String defaultPartition;
  final ReaderHeap heap;
  private final Partitions partitions;
  private final Map<Scan, Map<Path, PartitionDesc>> folders = new HashMap<>();
  private final Map<Scan, Snapshot> snapshots = new HashMap<>();

  /**
   * Takes what it needs from the plan and the metastore, which the reading thread must not touch.
   */
  public Tables(Feed feed, HiveConf conf, Partitions partitions) throws HiveException {
    this.conf = new JobConf(conf);
    this.conf.unset("hive.exec.plan");
    this.conf.setBoolean("hive.vectorized.execution.enabled", false);
    this.defaultPartition = HiveSettings.defaultPartitionName(conf);
    this.partitions = partitions;
    this.heap = new ReaderHeap(feed.withLookups().size() > 1);
    for (Feed each : feed.withLookups()) {
      Scan scan = each.scan();
      folders.put(scan, scan.folders());
      Table table = scan.table().orElse(null);
      if (table != null && AcidUtils.isTransactionalTable(table)) {
        snapshots.put(scan, new Snapshot(table, conf));
      }
    }
  }

  boolean canRead(Scan scan) {
    return scan.readsFiles()
        && requireNonNull(folders.get(scan)).values().stream().allMatch(FileSampler::canRead);
  }

  /** Up to 64 files that stand for all that a scan reads, in the order of their names. */
  List<Picked<DataFile>> pickFiles(Scan scan, BooleanSupplier stopped) throws IOException {
    Map<Path, PartitionDesc> all = requireNonNull(folders.get(scan));
    if (!canRead(scan)) {
      throw new NoSample("the table's format is not one that Unskew reads");
    }
    List<Picked<DataFile>> files = new ArrayList<>();
    List<Picked<Path>> picked = pickFolders(all.keySet());
    for (int i = 0; i < picked.size(); i++) {
      Picked<Path> folder = picked.get(i);
      List<Picked<DataFile>> inFolder = new ArrayList<>();
      for (FileStatus file : filesIn(folder.item, snapshots.get(scan), stopped)) {
        inFolder.add(
            new Picked<>(
                new DataFile(file, requireNonNull(all.get(folder.item))), folder.standsFor));
      }
      double phase = Picked.phaseOf(i, picked.size());
      files.addAll(Picked.from(inFolder, file -> file.length, MOST_FILES, phase));
    }
    return Picked.from(files, file -> file.length, MOST_FILES);
  }

  private List<Picked<Path>> pickFolders(Set<Path> all) {
    List<Picked<Path>> candidates =
        new TreeSet<>(all).stream().map(path -> new Picked<>(path, 1)).collect(toList());
    return Picked.from(candidates, path -> partitions.statistic(path, "totalSize"), MOST_FILES);
  }

  private List<FileStatus> filesIn(
      Path folder, @Nullable Snapshot snapshot, BooleanSupplier stopped) throws IOException {
    List<FileStatus> entries = list(folder, stopped);
    Deque<FileStatus> open =
        new ArrayDeque<>(snapshot == null ? entries : snapshot.visible(entries));
    List<FileStatus> files = new ArrayList<>();
    while (!open.isEmpty() && files.size() + open.size() <= 2 * MOST_ENTRIES_PER_FOLDER) {
      FileStatus entry = open.remove();
      if (entry.isDirectory()) {
        open.addAll(list(entry.getPath(), stopped));
      } else if (entry.getLen() > 0) {
        files.add(entry);
      }
    }
    open.stream().filter(entry -> entry.isFile() && entry.getLen() > 0).forEach(files::add);
    Collections.sort(files);
    return files;
  }

  private List<FileStatus> list(Path folder, BooleanSupplier stopped) throws IOException {
    List<FileStatus> entries = new ArrayList<>();
    if (stopped.getAsBoolean()) {
      throw NoSample.late();
    }
    try {
      RemoteIterator<FileStatus> listing = folder.getFileSystem(conf).listStatusIterator(folder);
      while (listing.hasNext() && entries.size() < MOST_ENTRIES_PER_FOLDER) {
        FileStatus entry = listing.next();
        if (!entry.getPath().getName().matches("[_.].*|.*_flush_length")) {
          entries.add(entry);
        }
      }
    } catch (FileNotFoundException readAsEmptyByHive) {
      entries.clear();
    }
    return entries;
  }
}
