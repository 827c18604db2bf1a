package io.unskew.runtime.join;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/** Serialized rows on the local disks, which are written, then read, and deleted on closing. */
final class RowFile implements Closeable {
  /** Each piece goes to a disk that has room at that time. */
  private static final int PIECE_BYTES = 32 << 20;

  private final LocalDisks disks;
  private final List<Piece> pieces = new ArrayList<>();
  private @Nullable Piece last;

  /** Takes rows whose buffers are used again for the next. */
  interface RowReader {
    void read(BytesWritable key, BytesWritable value, boolean matched) throws IOException;
  }

  RowFile(LocalDisks disks) {
    this.disks = disks;
  }

  void add(BytesWritable key, BytesWritable value, boolean matched) throws IOException {
    Piece piece = last;
    if (piece == null || piece.out.size() > PIECE_BYTES) {
      finishWriting();
      piece = new Piece(disks.newFile());
      pieces.add(piece);
      last = piece;
    }
    key.write(piece.out);
    value.write(piece.out);
    piece.out.writeBoolean(matched);
    piece.rows++;
  }

  boolean isEmpty() {
    return pieces.isEmpty();
  }

  private void finishWriting() throws IOException {
    if (last != null) {
      last.out.close();
    }
  }

  void readInto(RowReader reader) throws IOException {
    finishWriting();
    BytesWritable key = new BytesWritable();
    BytesWritable value = new BytesWritable();
    for (Piece piece : pieces) {
      try (DataInputStream in =
          new DataInputStream(new BufferedInputStream(Files.newInputStream(piece.path)))) {
        for (long row = 0; row < piece.rows; row++) {
          key.readFields(in);
          value.readFields(in);
          reader.read(key, value, in.readBoolean());
        }
      }
    }
  }

  @Override
  public void close() throws IOException {
    try {
      finishWriting();
    } finally {
      for (Piece piece : pieces) {
        Files.deleteIfExists(piece.path);
      }
    }
  }

  private static final class Piece {
    final Path path;
    final DataOutputStream out;
    long rows;

    Piece(Path path) throws IOException {
      this.path = path;
      this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
    }
  }
}
