package io.unskew.evidence;

import io.unskew.plan.Scan;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.hooks.ReadEntity;
import org.apache.hadoop.hive.ql.metadata.Partition;

/** The partitions that a statement reads, as the metastore described them at compile time. */
public final class Partitions {
  private final Map<Path, Partition> byLocation = new HashMap<>();

  public Partitions(Collection<ReadEntity> inputs) {
    for (ReadEntity input : inputs) {
      Partition partition = input.getPartition();
      if (partition != null && partition.getLocation() != null) {
        byLocation.put(partition.getDataLocation(), partition);
      }
    }
  }

  public Optional<Partition> at(Path folder) {
    return Optional.ofNullable(byLocation.get(folder));
  }

  /** A statistic such as {@code totalSize}; 0 if it is missing or malformed. */
  public long statistic(Path folder, String name) {
    return Scan.count(at(folder).map(partition -> partition.getParameters().get(name)).orElse(""));
  }
}
