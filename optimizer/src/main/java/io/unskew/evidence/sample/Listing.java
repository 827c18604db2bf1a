package io.unskew.evidence.sample;

import io.unskew.evidence.Partitions;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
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

  /** After this part of the time left, the folders that were listed stand for a level's others. */
  private static final double TIME_FOR_A_LEVEL = 0.2;

  private final Configuration conf;
  private final Purpose purpose;
  private final int mostFiles;
  private final Reading reading;
  private final List<WeightedDraw<SampledFile>> files = new ArrayList<>();

  /** What the files are wanted for. */
  enum Purpose {
    SAMPLE(64),
    /** It needs every folder, however long that takes. */
    LOOKUP(256);

    final int mostFiles;

    Purpose(int mostFiles) {
      this.mostFiles = mostFiles;
    }
  }

  private static final class Contents {
    private final List<WeightedDraw<SampledFile>> files;
    private final List<WeightedDraw<Folder>> subfolders;

    Contents(List<WeightedDraw<SampledFile>> files, List<WeightedDraw<Folder>> subfolders) {
      this.files = files;
      this.subfolders = subfolders;
    }
  }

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

  Listing(Configuration conf, Purpose purpose, Reading reading) {
    this.conf = conf;
    this.purpose = purpose;
    this.mostFiles = purpose.mostFiles;
    this.reading = reading;
  }

  /** In the order of their names. */
  List<WeightedDraw<SampledFile>> pick(
      Map<Path, PartitionDesc> folders, Partitions partitions, @Nullable AcidSnapshot snapshot)
      throws HiveException, IOException {
    List<WeightedDraw<Folder>> top = new ArrayList<>();
    new TreeMap<>(folders)
        .forEach(
            (path, partition) -> {
              double size = (double) partitions.statistic(path, "totalSize");
              top.add(new WeightedDraw<>(new Folder(path, partition, size), 1));
            });
    List<WeightedDraw<Folder>> level =
        descend(WeightedDraw.from(top, each -> each.size, mostFiles), snapshot);
    while (!level.isEmpty()) {
      level = descend(WeightedDraw.from(level, each -> each.size, 2 * mostFiles), null);
    }
    files.sort(Comparator.comparing(file -> file.item.path));
    return WeightedDraw.from(files, file -> file.length, mostFiles);
  }

  /** Collects the files of one level, and returns its subfolders. */
  private List<WeightedDraw<Folder>> descend(
      List<WeightedDraw<Folder>> level, @Nullable AcidSnapshot snapshot)
      throws HiveException, IOException {
    long spareNanos = (long) (reading.nanosLeft() * (1 - TIME_FOR_A_LEVEL));
    Map<Integer, Contents> listed = new ConcurrentSkipListMap<>();
    reading.forEach(
        level.size(),
        i -> {
          if (purpose == Purpose.LOOKUP || listed.isEmpty() || reading.nanosLeft() > spareNanos) {
            listed.put(i, visit(level.get(i), snapshot, WeightedDraw.phaseOf(i, level.size())));
          }
        });
    double unlisted = (double) level.size() / listed.size();
    List<WeightedDraw<Folder>> below = new ArrayList<>();
    for (Contents contents : listed.values()) {
      contents.files.forEach(file -> files.add(file.times(unlisted)));
      contents.subfolders.forEach(folder -> below.add(folder.times(unlisted)));
    }
    return below;
  }

  private Contents visit(WeightedDraw<Folder> folder, @Nullable AcidSnapshot snapshot, double phase)
      throws IOException {
    try (Reading.OpenHeap heap = reading.new OpenHeap()) {
      List<FileStatus> entries = list(folder.item.path, heap);
      List<WeightedDraw<SampledFile>> inFolder = new ArrayList<>();
      List<WeightedDraw<Folder>> subfolders = new ArrayList<>();
      PartitionDesc partition = folder.item.partition;
      for (FileStatus entry : snapshot == null ? entries : snapshot.visible(entries)) {
        if (entry.isDirectory()) {
          double size = AcidSnapshot.isBase(entry) ? DELTAS_IN_A_BASE : 1;
          subfolders.add(
              new WeightedDraw<>(new Folder(entry.getPath(), partition, size), folder.standsFor));
        } else if (entry.getLen() > 0) {
          inFolder.add(new WeightedDraw<>(new SampledFile(entry, partition), folder.standsFor));
        }
      }
      return new Contents(
          WeightedDraw.from(inFolder, file -> file.length, mostFiles, phase),
          WeightedDraw.from(subfolders, each -> each.size, 2 * mostFiles, phase));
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
