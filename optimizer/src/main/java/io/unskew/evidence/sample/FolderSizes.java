package io.unskew.evidence.sample;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import io.unskew.evidence.Partitions;
import io.unskew.plan.Stage;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.DoubleAdder;
import org.apache.hadoop.fs.ContentSummary;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Sums the sizes and the files of a job's input folders, within the sample's deadline. */
public final class FolderSizes implements Stage.InputSize {
  /**
   * Beyond so many, sizes come from the metastore, and those that it lacks from so many folders.
   */
  private static final int MOST_FOLDERS = 64;

  /** Without a reducer count no evidence is of use, so this is granted even when time is up. */
  static final Duration LEAST_TIME = Duration.ofMillis(500);

  private final HiveConf conf;
  private final Partitions partitions;
  private final Deadline deadline;
  private final Set<Set<Path>> asked = new HashSet<>();
  private final Map<Set<Path>, Size> measured = new ConcurrentHashMap<>();

  /** What some folders hold. */
  public static final class Size {
    public final double bytes;
    public final double files;

    private Size(double bytes, double files) {
      this.bytes = bytes;
      this.files = files;
    }
  }

  public FolderSizes(HiveConf conf, Partitions partitions, Deadline deadline) {
    this.conf = conf;
    this.partitions = partitions;
    this.deadline = deadline;
  }

  @Override
  public long bytesIn(Set<Path> folders) throws HiveException, IOException {
    return Math.round(sizeOf(folders).bytes);
  }

  public Size sizeOf(Set<Path> folders) throws HiveException, IOException {
    Set<Path> own = new HashSet<>(folders);
    if (!asked.contains(own)) {
      deadline.run(
          new Source("", own), LEAST_TIME, reading -> measured.put(own, measure(own, reading)));
      asked.add(own);
    }
    return Optional.ofNullable(measured.get(own)).orElseThrow(NoSample::late);
  }

  private Size measure(Set<Path> folders, Reading reading) throws HiveException, IOException {
    DoubleAdder files = new DoubleAdder();
    DoubleAdder bytes = new DoubleAdder();
    List<WeightedDraw<Path>> unstated = new ArrayList<>();
    for (Path folder : new TreeSet<>(folders)) {
      long stated = folders.size() > MOST_FOLDERS ? partitions.statistic(folder, "totalSize") : 0;
      bytes.add((double) stated);
      if (stated == 0) {
        unstated.add(new WeightedDraw<>(folder, 1));
      } else {
        files.add((double) Math.max(1, partitions.statistic(folder, "numFiles")));
      }
    }
    // One large table among another's many partitions must not be missed, nor stand for them.
    Map<Path, Long> siblings =
        unstated.stream().collect(groupingBy(folder -> tableOf(folder.item), counting()));
    List<WeightedDraw<Path>> picked =
        WeightedDraw.from(
            unstated,
            folder -> (double) folders.size() / siblings.getOrDefault(tableOf(folder), 1L),
            MOST_FOLDERS);
    reading.forEach(
        picked.size(),
        i -> {
          Size size = summaryOf(picked.get(i).item);
          bytes.add(picked.get(i).standsFor * size.bytes);
          files.add(picked.get(i).standsFor * size.files);
        });
    return new Size(bytes.sum(), files.sum());
  }

  private Path tableOf(Path folder) {
    return partitions.at(folder).map(part -> part.getTable().getPath()).orElse(folder);
  }

  private Size summaryOf(Path folder) throws IOException {
    try {
      ContentSummary summary = folder.getFileSystem(conf).getContentSummary(folder);
      return new Size((double) summary.getLength(), (double) summary.getFileCount());
    } catch (FileNotFoundException readAsEmptyByHive) {
      return new Size(0, 0);
    }
  }
}
