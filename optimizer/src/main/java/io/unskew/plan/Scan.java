package io.unskew.plan;

import io.unskew.hive.HiveCompat;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.exec.ColumnInfo;
import org.apache.hadoop.hive.ql.metadata.Table;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.hive.ql.plan.Statistics;
import org.apache.hadoop.hive.ql.plan.TableScanDesc;
import org.jspecify.annotations.Nullable;

/** A table scan, with the folders that are left of it after Hive's partition pruning. */
public final class Scan {
  private final PlanNode node;

  Scan(PlanNode node) {
    this.node = node;
  }

  /** Empty for the intermediate files between MapReduce jobs. */
  public Optional<Table> table() {
    return Optional.ofNullable(desc()).map(TableScanDesc::getTableMetadata);
  }

  private @Nullable TableScanDesc desc() {
    return (TableScanDesc) node.desc();
  }

  PlanNode node() {
    return node;
  }

  public String name() {
    return table().map(Table::getTableName).orElse("an earlier stage's output");
  }

  /** Whether a hint may mean this scan by {@code name}. */
  public boolean isCalled(String name) {
    TableScanDesc desc = desc();
    return name.equalsIgnoreCase(name())
        || (desc != null && name.equalsIgnoreCase(desc.getAlias()));
  }

  public List<ColumnInfo> columns() {
    return HiveCompat.columns(node.operator());
  }

  /** On MapReduce only an EXPLAIN has estimates in its plan, so a table's own count stands in. */
  public double estimatedRows() {
    return node.estimatedRows() > 0
        ? node.estimatedRows()
        : (double) count(table().map(table -> table.getProperty("numRows")).orElse(""));
  }

  /** A statistic of the metastore's; 0 if it is missing or malformed. */
  public static long count(String statistic) {
    return statistic.matches("\\d{1,18}") ? Long.parseLong(statistic) : 0;
  }

  public Map<Path, PartitionDesc> folders() {
    MapWork work = (MapWork) node.mainWork();
    Set<String> aliases = new HashSet<>();
    HiveCompat.scansByAlias(work)
        .forEach(
            (alias, root) -> {
              if (root.equals(node.operator())) {
                aliases.add(alias);
              }
            });
    Map<Path, PartitionDesc> partitions = HiveCompat.partitionsByPath(work);
    Map<Path, PartitionDesc> folders = new LinkedHashMap<>();
    HiveCompat.aliasesByPath(work)
        .forEach(
            (path, readers) -> {
              if (!Collections.disjoint(aliases, readers) && partitions.containsKey(path)) {
                folders.put(path, partitions.get(path));
              }
            });
    return folders;
  }

  /** False for a storage handler's table, whose rows may come from anywhere, in any order. */
  public boolean readsFiles() {
    return !table().map(Table::isNonNative).orElse(false);
  }

  public boolean hasOptedOut() {
    return table()
        .map(table -> "off".equalsIgnoreCase(table.getProperty("unskew.mode")))
        .orElse(false);
  }

  /** Whether Tez decides as the job runs which of its partitions are read. */
  public boolean isPrunedAtRunTime() {
    return !((MapWork) node.mainWork()).getEventSourceTableDescMap().isEmpty();
  }

  /**
   * Whether its table has statistics of its columns, or Hive planned with some of its partitions'.
   */
  public boolean isAnalyzed() {
    if (table()
        .map(table -> table.getProperty("COLUMN_STATS_ACCURATE"))
        .orElse("")
        .contains("COLUMN_STATS")) {
      return true;
    }
    Statistics statistics = node.operator().getStatistics();
    return statistics != null
        && statistics.getColumnStats() != null
        && statistics.getColumnStats().stream().anyMatch(column -> !column.isEstimated());
  }
}
