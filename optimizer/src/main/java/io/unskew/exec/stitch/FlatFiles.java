package io.unskew.exec.stitch;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.SequenceFile;

/** Appends the lines of uncompressed text, and the records of uncompressed sequence files. */
final class FlatFiles {
  private static final int BUFFER_BYTES = 1 << 16;

  private FlatFiles() {}

  static void stitchText(List<Path> parts, Path whole, Configuration conf) throws IOException {
    FileSystem files = whole.getFileSystem(conf);
    try (OutputStream out = files.create(whole)) {
      for (Path part : parts) {
        try (InputStream in = files.open(part)) {
          IOUtils.copyBytes(in, out, BUFFER_BYTES);
        }
      }
    }
  }

  /** Each file has a header and sync marks of its own, so the records are framed anew. */
  static void stitchRecords(List<Path> parts, Path whole, Configuration conf) throws IOException {
    DataOutputBuffer key = new DataOutputBuffer();
    try (SequenceFile.Writer out = writerLike(parts.get(0), whole, conf)) {
      for (Path part : parts) {
        try (SequenceFile.Reader in =
            new SequenceFile.Reader(conf, SequenceFile.Reader.file(part))) {
          SequenceFile.ValueBytes value = in.createValueBytes();
          for (key.reset(); in.nextRaw(key, value) >= 0; key.reset()) {
            out.appendRaw(key.getData(), 0, key.getLength(), value);
          }
        }
      }
    }
  }

  private static SequenceFile.Writer writerLike(Path part, Path whole, Configuration conf)
      throws IOException {
    try (SequenceFile.Reader in = new SequenceFile.Reader(conf, SequenceFile.Reader.file(part))) {
      return SequenceFile.createWriter(
          conf,
          SequenceFile.Writer.file(whole),
          SequenceFile.Writer.keyClass(in.getKeyClass()),
          SequenceFile.Writer.valueClass(in.getValueClass()),
          SequenceFile.Writer.compression(SequenceFile.CompressionType.NONE));
    }
  }
}
