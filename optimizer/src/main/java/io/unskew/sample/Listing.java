package io.unskew.sample;

import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Partitions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.RemoteIterator;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.jspecify.annotations.Nullable;

/**
 * Picks files that stand for all in some folders. It goes down level by level, and lists a bounded
 * number of each level's folders side by side, since on an object store every listing is slow.
 */
final class Listing {
  private static final int MOST_ENTRIES_PER_FOLDER = 10_000;
  private static final int ENTRIES_OF_A_SMALL_FOLDER = 100;
  private static final long ENTRY_BYTES = 500;

  /** A transactional table's base usually outweighs all its deltas. */
  private static final double DELTAS_IN_A_BASE = 1000;

  private final Configuration conf;
  private final int mostFiles;
  private final Reading reading;
  private final List<Picked<DataFile>> files = Collections.synchronizedList(new ArrayList<>());

  private static final class Folder {
    private final Path path;
    private final PartitionDesc partition;
    private final double size;

    Folder(Path path, PartitionDesc partition, double size) {
      this.path = path;
      this.partition = partition;
      this.size = size;
    }
  }

  Listing(Configuration conf, int mostFiles, Reading reading) {
    this.conf = conf;
    this.mostFiles = mostFiles;
    this.reading = reading;
  }

  /** In the order of their names. */
  List<Picked<DataFile>> pick(
      Map<Path, PartitionDesc> folders, Partitions partitions, @Nullable Snapshot snapshot)
      throws HiveException, IOException {
    List<Picked<Folder>> top = new ArrayList<>();
    new TreeMap<>(folders)
        .forEach(
            (path, partition) -> {
              double size = (double) partitions.statistic(path, "totalSize");
              top.add(new Picked<>(new Folder(path, partition, size), 1));
            });
    List<Picked<Folder>> level = descend(Picked.from(top, each -> each.size, mostFiles), snapshot);
    while (!level.isEmpty()) {
      level = descend(Picked.from(level, each -> each.size, 2 * mostFiles), null);
    }
    files.sort(Comparator.comparing(file -> file.item.path));
    return new ArrayList<>(Picked.from(files, file -> file.length, mostFiles));
  }

  /** Collects the files of one level, and returns its subfolders. */
  private List<Picked<Folder>> descend(List<Picked<Folder>> level, @Nullable Snapshot snapshot)
      throws HiveException, IOException {
    List<Picked<Folder>> below = Collections.synchronizedList(new ArrayList<>());
    reading.forEach(
        level.size(),
        i -> below.addAll(visit(level.get(i), snapshot, Picked.phaseOf(i, level.size()))));
    return below.stream().sorted(Comparator.comparing(each -> each.item.path)).collect(toList());
  }

  private List<Picked<Folder>> visit(
      Picked<Folder> folder, @Nullable Snapshot snapshot, double phase) throws IOException {
    try (Reading.OpenHeap heap = reading.new OpenHeap()) {
      List<FileStatus> entries = list(folder.item.path, heap);
      List<Picked<DataFile>> inFolder = new ArrayList<>();
      List<Picked<Folder>> subfolders = new ArrayList<>();
      PartitionDesc partition = folder.item.partition;
      for (FileStatus entry : snapshot == null ? entries : snapshot.visible(entries)) {
        if (entry.isDirectory()) {
          double size = Snapshot.isBase(entry) ? DELTAS_IN_A_BASE : 1;
          subfolders.add(
              new Picked<>(new Folder(entry.getPath(), partition, size), folder.standsFor));
        } else if (entry.getLen() > 0) {
          inFolder.add(new Picked<>(new DataFile(entry, partition), folder.standsFor));
        }
      }
      files.addAll(Picked.from(inFolder, file -> file.length, mostFiles, phase));
      return Picked.from(subfolders, each -> each.size, 2 * mostFiles, phase);
    }
  }

  private List<FileStatus> list(Path folder, Reading.OpenHeap heap) throws IOException {
    List<FileStatus> entries = new ArrayList<>();
    try {
      RemoteIterator<FileStatus> listing = folder.getFileSystem(conf).listStatusIterator(folder);
      while (listing.hasNext() && entries.size() < MOST_ENTRIES_PER_FOLDER) {
        FileStatus entry = listing.next();
        if (!entry.getPath().getName().matches("[_.].*|.*_flush_length")) {
          entries.add(entry);
        }
        if (entries.size() > ENTRIES_OF_A_SMALL_FOLDER) {
          heap.growTo(ENTRY_BYTES * MOST_ENTRIES_PER_FOLDER);
        }
      }
    } catch (FileNotFoundException readAsEmptyByHive) {
      entries.clear();
    }
    Collections.sort(entries);
    return entries;
  }
}
