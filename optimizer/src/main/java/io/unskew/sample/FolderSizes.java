package io.unskew.sample;

import io.unskew.evidence.Partitions;
import io.unskew.plan.Stage;
import java.io.IOException;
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
      deadline.run(stopped -> measured.put(own, measure(own, stopped)));
    }
    return Optional.ofNullable(measured.get(own)).orElseThrow(NoSample::late);
  }

  private long measure(Set<Path> folders, BooleanSupplier stopped) throws IOException {
    double bytes = 0;
    for (Picked<Path> folder : Tables.pickFolders(folders, partitions)) {
      if (stopped.getAsBoolean()) {
        throw NoSample.late();
      }
      FileSystem fs = folder.item.getFileSystem(conf);
      if (fs.exists(folder.item)) {
        bytes += folder.standsFor * fs.getContentSummary(folder.item).getLength();
      }
    }
    return (long) bytes;
  }
}
