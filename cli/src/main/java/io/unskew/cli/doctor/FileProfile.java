package io.unskew.cli.doctor;

import io.unskew.cli.hive.TableInfo;
import io.unskew.cli.report.Loads;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/**
 * The files that hold a table's rows.
 *
 * @param estimated whether the sizes come from the files' rows, because listing them is forbidden
 * @param partitions 1 for a table that has none
 * @param bytesPerBucket by the bucket in each file's name; empty for an unbucketed table
 */
public record FileProfile(
    int count,
    int partitions,
    long bytes,
    long medianBytes,
    long largestBytes,
    boolean estimated,
    Loads bytesPerBucket) {
  static FileProfile of(TableInfo table, List<DataFile> files, boolean estimated) {
    List<Long> sizes = files.stream().map(DataFile::bytes).sorted().toList();
    Loads loads = new Loads(sizes);
    return new FileProfile(
        files.size(),
        (int) files.stream().map(DataFile::partition).distinct().count(),
        loads.total(),
        sizes.isEmpty() ? 0 : sizes.get(sizes.size() / 2),
        loads.max(),
        estimated,
        perBucket(table, files, DataFile::bytes));
  }

  static Loads perBucket(TableInfo table, List<DataFile> files, ToLongFunction<DataFile> measure) {
    return Loads.of(
        table.bucketCount(),
        files.stream()
            .collect(Collectors.groupingBy(DataFile::bucket, Collectors.summingLong(measure))));
  }

  /** The largest file as a multiple of the mean. */
  double imbalance() {
    return bytes == 0 ? 1 : (double) largestBytes * count / bytes;
  }
}
