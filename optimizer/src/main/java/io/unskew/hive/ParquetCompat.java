package io.unskew.hive;

import java.io.IOException;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.SeekableInputStream;

/** What differs between the versions of Parquet that Hive brings. */
public final class ParquetCompat {
  private ParquetCompat() {}

  /**
   * Parquet's own {@code appendRowGroup} drops page indexes and Bloom filters, which Hive 3's
   * version does not have.
   */
  public static void append(
      BlockMetaData rowGroup,
      ParquetFileReader reader,
      SeekableInputStream bytes,
      ParquetFileWriter writer)
      throws IOException {
    if (!ByName.has(reader, "readBloomFilter", rowGroup.getColumns().get(0))) {
      writer.appendRowGroup(bytes, rowGroup, false);
      return;
    }
    writer.startBlock(rowGroup.getRowCount());
    for (ColumnChunkMetaData chunk : rowGroup.getColumns()) {
      ByName.run(
          writer,
          "appendColumnChunk",
          reader.getFileMetaData().getSchema().getColumnDescription(chunk.getPath().toArray()),
          bytes,
          chunk,
          ByName.call(reader, "readBloomFilter", chunk),
          ByName.call(reader, "readColumnIndex", chunk),
          ByName.call(reader, "readOffsetIndex", chunk));
    }
    writer.endBlock();
  }
}
