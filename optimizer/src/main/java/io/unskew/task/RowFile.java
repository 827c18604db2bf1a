package io.unskew.task;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.hadoop.io.BytesWritable;

/** Serialized rows on a local disk, which are written, then read, and deleted on closing. */
final class RowFile implements Closeable {
  private final Path path;
  private final DataOutputStream out;
  private long rows;

  /** Takes rows whose buffers are used again for the next. */
  interface RowReader {
    void read(BytesWritable key, BytesWritable value, boolean matched) throws IOException;
  }

  RowFile(Path folder) throws IOException {
    path = Files.createTempFile(Files.createDirectories(folder), "unskew-", ".spill");
    out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
  }

  void add(BytesWritable key, BytesWritable value, boolean matched) throws IOException {
    key.write(out);
    value.write(out);
    out.writeBoolean(matched);
    rows++;
  }

  boolean isEmpty() {
    return rows == 0;
  }

  void readInto(RowReader reader) throws IOException {
    out.close();
    BytesWritable key = new BytesWritable();
    BytesWritable value = new BytesWritable();
    try (DataInputStream in =
        new DataInputStream(new BufferedInputStream(Files.newInputStream(path)))) {
      for (long row = 0; row < rows; row++) {
        key.readFields(in);
        value.readFields(in);
        reader.read(key, value, in.readBoolean());
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      out.close();
    } finally {
      Files.deleteIfExists(path);
    }
  }
}
