package io.unskew.cli.doctor;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.cli.hive.HiveClient;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.hive.TableName;
import io.unskew.cli.report.Loads;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * The fullest bucket of a layout, as Hive writes it. How well rows compress in a new order cannot
 * be foreseen, so this one file is written to a temporary table and measured.
 *
 * @param partition the table's largest, as in its folder's name; empty if it has none
 */
public record TrialFile(long bytes, String partition) {
  /** One task writes the file, and at this size takes minutes. */
  static final long MOST_BYTES = 2L << 30;

  /** Empty if the file would be too large, or the user may not make a temporary table. */
  static Optional<TrialFile> write(
      HiveClient hive, TableInfo table, List<DataFile> files, Layout layout, Loads buckets) {
    Map.Entry<String, Long> largest =
        Collections.max(
            files.stream()
                .collect(groupingBy(DataFile::partition, Collectors.summingLong(DataFile::bytes)))
                .entrySet(),
            Map.Entry.comparingByValue());
    List<String> folders = List.of(largest.getKey().split("/"));
    List<String> levels =
        folders.subList(
            Math.max(0, folders.size() - table.partitionColumns().size()), folders.size());
    boolean namesItsPartition =
        levels.stream()
            .map(level -> level.replaceFirst("=.*", ""))
            .toList()
            .equals(table.partitionColumns().stream().map(HiveClient.Column::name).toList());
    if (!namesItsPartition
        || (double) largest.getValue() * buckets.max() / buckets.total() > MOST_BYTES) {
      return Optional.empty();
    }
    String partition = String.join("/", levels);
    TableName trial =
        table.name().withSuffix("_trial_" + UUID.randomUUID().toString().substring(0, 8));
    return hive.attempt(
            () -> {
              // A session of its own takes the table and the settings away with it.
              try (HiveClient session = hive.newSession()) {
                new LayoutDdl(table, layout, PartitionSpec.ofFolder(partition))
                    .ofOneBucket(trial, buckets.values().indexOf(buckets.max()))
                    .forEach(session::execute);
                return new TrialFile(
                    FileSizes.total(session, trial, List.of(PartitionSpec.parse(""))), partition);
              }
            })
        .filter(file -> file.bytes > 0);
  }
}
