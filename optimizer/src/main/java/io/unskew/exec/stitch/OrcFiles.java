package io.unskew.exec.stitch;

import io.unskew.hive.HiveCompat;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.orc.OrcFile;
import org.apache.orc.Reader;

/** Appends stripes, with their indexes, Bloom filters and statistics. */
final class OrcFiles {
  private OrcFiles() {}

  static void stitch(List<Path> parts, Path whole, Configuration conf) throws IOException {
    // A file without rows has no schema, and would keep all the others out.
    List<Path> filled = new ArrayList<>();
    long rows = 0;
    for (Path part : parts) {
      long ofPart = rowsOf(part, conf);
      rows += ofPart;
      if (ofPart > 0) {
        filled.add(part);
      }
    }
    List<Path> wanted = filled.isEmpty() ? parts.subList(0, 1) : filled;
    // ORC silently leaves out a file whose settings differ.
    List<Path> taken =
        OrcFile.mergeFiles(whole, OrcFile.writerOptions(conf).useUTCTimestamp(true), wanted);
    if (!taken.equals(wanted) || rowsOf(whole, conf) != rows) {
      throw new IOException(
          "Unskew: the parts of an ORC file were written with different settings");
    }
  }

  private static long rowsOf(Path file, Configuration conf) throws IOException {
    Reader reader = OrcFile.createReader(file, OrcFile.readerOptions(conf));
    try {
      return reader.getNumberOfRows();
    } finally {
      HiveCompat.close(reader);
    }
  }
}
