package io.unskew.evidence.sample;

import static java.util.Objects.requireNonNull;

import io.unskew.evidence.Partitions;
import io.unskew.hive.HiveSettings;
import io.unskew.plan.Scan;
import io.unskew.plan.ScanProgram;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.io.AcidUtils;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.mapred.JobConf;

/** The tables that one probe reads. */
public final class Tables {
  final JobConf conf;
  final String defaultPartition;
  private final HiveConf hiveConf;
  private final Partitions partitions;
  private final Map<Scan, Map<Path, PartitionDesc>> folders = new ConcurrentHashMap<>();
  private final Map<String, AcidSnapshot> snapshots = new ConcurrentHashMap<>();
  private final Map<List<Object>, List<WeightedDraw<SampledFile>>> listed =
      new ConcurrentHashMap<>();

  public Tables(HiveConf conf, Partitions partitions) {
    this.hiveConf = conf;
    this.conf = new JobConf(conf);
    this.conf.unset("hive.exec.plan");
    this.conf.setBoolean("hive.vectorized.execution.enabled", false);
    this.defaultPartition = HiveSettings.defaultPartitionName(conf);
    this.partitions = partitions;
  }

  /** Takes what it needs from the plan and the metastore, which a reading thread must not touch. */
  void add(Scan scan) throws HiveException {
    folders.computeIfAbsent(scan, Scan::folders);
    Table table = scan.table().orElse(null);
    if (table != null
        && AcidUtils.isTransactionalTable(table)
        && !snapshots.containsKey(nameOf(scan))) {
      snapshots.put(nameOf(scan), new AcidSnapshot(table, hiveConf));
    }
  }

  static String nameOf(Scan scan) {
    return scan.table().map(Table::getFullyQualifiedName).orElse("");
  }

  /** Named after the first scan program's table. */
  Source sourceOf(List<ScanProgram> programs) {
    List<Path> all = new ArrayList<>();
    programs.forEach(program -> all.addAll(foldersOf(program.scan())));
    return new Source(nameOf(programs.get(0).scan()), all);
  }

  Set<Path> foldersOf(Scan scan) {
    return requireNonNull(folders.get(scan)).keySet();
  }

  /** Equal for scans that read the same files. */
  List<Object> identityOf(Scan scan) {
    return Arrays.asList(nameOf(scan), foldersOf(scan));
  }

  /** What the metastore says of the partitions read; 0 for a table that has none. */
  long statedBytes(Scan scan) {
    return foldersOf(scan).stream()
        .mapToLong(path -> partitions.statistic(path, "totalSize"))
        .sum();
  }

  /** Files that stand for all that a scan reads, in the order of their names. */
  List<WeightedDraw<SampledFile>> pickFiles(Scan scan, Listing.Purpose purpose, Reading reading)
      throws HiveException, IOException {
    Map<Path, PartitionDesc> all = requireNonNull(folders.get(scan));
    if (!scan.readsFiles() || !all.values().stream().allMatch(FileSampler::canRead)) {
      throw new NoSample(Refusal.UNKNOWN_FORMAT);
    }
    List<Object> request = Arrays.asList(identityOf(scan), purpose);
    List<WeightedDraw<SampledFile>> files = listed.get(request);
    if (files == null) {
      files =
          new Listing(conf, purpose, reading).pick(all, partitions, snapshots.get(nameOf(scan)));
      listed.put(request, files);
    }
    return files;
  }
}
