package io.unskew.cli.doctor;

import static java.util.Comparator.comparingDouble;

import io.unskew.cli.doctor.Finding.Cause;
import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.report.Loads;
import io.unskew.cli.terminal.Text;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Names what is wrong with a table's files, whatever its key. */
record FileFindings(TableInfo table, List<DataFile> files, FileProfile profile, long goodBytes) {
  /** A file is small below this part of the good size: 16 MB of 256. */
  private static final int SMALL = 16;

  /** Fewer small files than this cost nobody anything. */
  private static final int MANY_FILES = 20;

  List<Finding> all() {
    return Stream.of(misplaced(), unevenPartition(), uneven(), small(), unsplittable())
        .flatMap(Optional::stream)
        .toList();
  }

  private Optional<Finding> misplaced() {
    long misplaced = files.stream().filter(DataFile::misplaced).count();
    if (misplaced == 0) {
      return Optional.empty();
    }
    int highest = files.stream().mapToInt(DataFile::bucket).max().orElseThrow();
    String names =
        highest < 0 ? "no file is named like a bucket" : "the files are numbered up to " + highest;
    return Optional.of(
        new Finding(
            Cause.MISPLACED_ROWS,
            "The files disagree with the declared %d buckets: %s, and rows lie in the wrong file in %d of %d. Bucket pruning and bucket joins can lose those rows. Rewrite the table with INSERT OVERWRITE."
                .formatted(table.bucketCount(), names, misplaced, files.size())));
  }

  /** Each day can have its own hot key, and the sum of the days still look even. */
  private Optional<Finding> unevenPartition() {
    if (table.bucketColumns().isEmpty() || profile.partitions() < 2) {
      return Optional.empty();
    }
    Map<String, Loads> partitions = new TreeMap<>();
    files.stream()
        .collect(Collectors.groupingBy(DataFile::partition))
        .forEach(
            (folder, own) ->
                partitions.put(folder, FileProfile.perBucket(table, own, DataFile::rows)));
    double overall = FileProfile.perBucket(table, files, DataFile::rows).imbalance();
    return partitions.entrySet().stream()
        .max(comparingDouble(partition -> partition.getValue().max() - partition.getValue().mean()))
        .filter(worst -> worst.getValue().imbalance() > Loads.UNEVEN * overall)
        .map(
            worst ->
                new Finding(
                    Cause.UNEVEN_PARTITION,
                    "The partition %s is less even than the table: its fullest bucket has %s the mean. Examine it with --partition."
                        .formatted(
                            worst.getKey().replaceFirst("^[^=]*/", ""),
                            Text.ratio(worst.getValue().imbalance()))));
  }

  private Optional<Finding> uneven() {
    if (!table.bucketColumns().isEmpty() || profile.imbalance() <= Loads.UNEVEN) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            Cause.UNEVEN_FILES,
            "Uneven files: the largest has %s, %s the mean. Run unskew explain on the statement that writes them."
                .formatted(Text.bytes(profile.largestBytes()), Text.ratio(profile.imbalance()))));
  }

  private Optional<Finding> small() {
    long small = files.stream().filter(file -> file.bytes() < goodBytes / SMALL).count();
    if (small < MANY_FILES || small < files.size() / 2) {
      return Optional.empty();
    }
    String remedy;
    if (files.size() == profile.partitions()) {
      remedy = "Use coarser partitions.";
    } else if (files.size() <= (long) profile.partitions() * table.bucketCount()) {
      remedy = "Use fewer buckets.";
    } else {
      remedy =
          "Compact the table, or rewrite it with INSERT OVERWRITE and hive.merge.tezfiles=true.";
    }
    return Optional.of(
        new Finding(
            Cause.SMALL_FILES,
            "Small files: %d of %d are under %s. %s"
                .formatted(small, files.size(), Text.bytes(goodBytes / SMALL), remedy)));
  }

  private Optional<Finding> unsplittable() {
    // ORC, Parquet and Avro compress block by block, whatever a file's name ends in.
    boolean text = table.inputFormat().endsWith("TextInputFormat");
    long large =
        files.stream()
            .filter(file -> text && file.isOneStream() && file.bytes() > goodBytes)
            .count();
    if (large == 0) {
      return Optional.empty();
    }
    return Optional.of(
        new Finding(
            Cause.UNSPLITTABLE_FILES,
            "Unsplittable files: %s of compressed text over %s, which one task must read from end to end. Store the table as ORC or Parquet."
                .formatted(Text.count(large, "file"), Text.bytes(goodBytes))));
  }
}
