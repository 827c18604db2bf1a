package io.unskew.sample;

import io.unskew.evidence.Partitions;
import io.unskew.plan.Stage;
import java.io.IOException;
import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Sums the sizes of a job's input folders, within the probe's deadline. */
public final class FolderSizes implements Stage.InputSize {
  /** Beyond so many, a partition's size is taken from the metastore if it is there. */
  private static final int MOST_FOLDERS = 64;

  /** Without a reducer count no evidence is of use, so this is granted even when time is up. */
  private static final Duration LEAST_TIME = Duration.ofMillis(500);

  private final HiveConf conf;
  private final Partitions partitions;
  private final Deadline deadline;
  private final Map<Set<Path>, Long> measured = new ConcurrentHashMap<>();

  public FolderSizes(HiveConf conf, Partitions partitions, Deadline deadline) {
    this.conf = conf;
    this.partitions = partitions;
    this.deadline = deadline;
  }

  @Override
  public long bytesIn(Set<Path> folders) throws HiveException, IOException {
    Set<Path> own = new HashSet<>(folders);
    if (!measured.containsKey(own)) {
      deadline.run(LEAST_TIME, stopped -> measured.put(own, measure(own, stopped)));
    }
    return Optional.ofNullable(measured.get(own)).orElseThrow(NoSample::late);
  }

  private long measure(Set<Path> folders, BooleanSupplier stopped) throws IOException {
    long bytes = 0;
    for (Path folder : folders) {
      if (stopped.getAsBoolean()) {
        throw NoSample.late();
      }
      long stated = folders.size() > MOST_FOLDERS ? partitions.statistic(folder, "totalSize") : 0;
      FileSystem fs = folder.getFileSystem(conf);
      bytes += stated > 0 || !fs.exists(folder) ? stated : fs.getContentSummary(folder).getLength();
    }
    return bytes;
  }
}
