package io.unskew.exec.stitch;

import io.unskew.hive.ParquetCompat;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.FileMetaData;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.parquet.io.SeekableInputStream;

/** Appends row groups, with their page indexes and Bloom filters. */
final class ParquetFiles {
  private ParquetFiles() {}

  @SuppressWarnings("deprecation") // Hive 3 and 4 share no newer constructor that takes a path.
  static void stitch(List<Path> parts, Path whole, Configuration conf) throws IOException {
    FileMetaData first;
    try (ParquetFileReader reader =
        ParquetFileReader.open(HadoopInputFile.fromPath(parts.get(0), conf))) {
      first = reader.getFileMetaData();
    }
    ParquetFileWriter writer = new ParquetFileWriter(conf, first.getSchema(), whole);
    writer.start();
    for (Path part : parts) {
      HadoopInputFile file = HadoopInputFile.fromPath(part, conf);
      try (ParquetFileReader reader = ParquetFileReader.open(file);
          SeekableInputStream bytes = file.newStream()) {
        // The metadata holds the time zone and the calendar in which the values are to be read.
        FileMetaData own = reader.getFileMetaData();
        if (!own.getSchema().equals(first.getSchema())
            || !own.getKeyValueMetaData().equals(first.getKeyValueMetaData())) {
          throw new IOException(
              "Unskew: the parts of a Parquet file were written with different settings, such as the time zones of their nodes");
        }
        for (BlockMetaData rowGroup : reader.getRowGroups()) {
          ParquetCompat.append(rowGroup, reader, bytes, writer);
        }
      }
    }
    writer.end(first.getKeyValueMetaData());
  }
}
