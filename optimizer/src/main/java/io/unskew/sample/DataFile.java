package io.unskew.sample;

import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;

/** A file of a table or a partition. */
final class DataFile {
  final Path path;
  final long length;
  final long modified;
  final PartitionDesc partition;

  DataFile(FileStatus status, PartitionDesc partition) {
    this.path = status.getPath();
    this.length = status.getLen();
    this.modified = status.getModificationTime();
    this.partition = partition;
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
