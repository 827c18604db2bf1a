package io.unskew.evidence.sample;

import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;

/** A file of a table or a partition, or a slice of one. */
final class SampledFile {
  final Path path;
  final long start;
  final long length;
  final boolean reachesTheEnd;
  final long modified;
  final PartitionDesc partition;

  SampledFile(FileStatus status, PartitionDesc partition) {
    this.path = status.getPath();
    this.start = 0;
    this.length = status.getLen();
    this.reachesTheEnd = true;
    this.modified = status.getModificationTime();
    this.partition = partition;
  }

  private SampledFile(SampledFile whole, long start, long end) {
    this.path = whole.path;
    this.start = start;
    this.length = end - start;
    this.reachesTheEnd = end == whole.length;
    this.modified = whole.modified;
    this.partition = whole.partition;
  }

  SampledFile slice(int index, int count) {
    return new SampledFile(this, length * index / count, length * (index + 1) / count);
  }

  /** The table's own columns, without its partition columns. */
  List<String> columnNames() {
    Properties table = partition.getTableDesc().getProperties();
    return Arrays.asList(
        table
            .getProperty("columns", "")
            .split(Pattern.quote(table.getProperty("column.name.delimiter", ","))));
  }

  /** Changes whenever the file does. */
  @Override
  public String toString() {
    return path + " " + length + " " + modified + " " + partition.getPartSpec();
  }
}
