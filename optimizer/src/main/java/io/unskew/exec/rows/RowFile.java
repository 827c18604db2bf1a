package io.unskew.exec.rows;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.IOUtils;
import org.jspecify.annotations.Nullable;

/** Serialized rows on the local disks, which are written, then read, and deleted on closing. */
public final class RowFile implements Closeable {
  /** Each piece goes to a disk that has room at that time. */
  private static final int PIECE_BYTES = 32 << 20;

  private final LocalDisks disks;
  private final List<Piece> pieces = new ArrayList<>();
  private @Nullable Piece last;
  private @Nullable DataInputStream reading;

  /** Takes rows whose buffers are used again for the next. */
  public interface RowReader {
    void read(BytesWritable key, BytesWritable value, boolean matched) throws IOException;
  }

  public RowFile(LocalDisks disks) {
    this.disks = disks;
  }

  public void add(BytesWritable key, BytesWritable value, boolean matched) throws IOException {
    Piece piece = last;
    if (piece == null || piece.out.size() > PIECE_BYTES) {
      finishWriting();
      piece = new Piece(disks.newFile());
      pieces.add(piece);
      last = piece;
    }
    RowStream.write(piece.out, key, value, matched ? 1 : 0);
  }

  public boolean isEmpty() {
    return pieces.isEmpty();
  }

  void finishWriting() throws IOException {
    if (last != null) {
      try (DataOutputStream out = last.out) {
        last = null;
        RowStream.end(out);
      }
    }
  }

  public void readInto(RowReader reader) throws IOException {
    Cursor rows = new Cursor();
    while (rows.next()) {
      reader.read(rows.key, rows.value, rows.stream.tag() != 0);
    }
  }

  /** Reads the rows from the first. A file has one cursor at a time. */
  final class Cursor {
    private final RowStream stream = new RowStream();
    final BytesWritable key = stream.key;
    final BytesWritable value = stream.value;
    private final Iterator<Piece> unread = pieces.iterator();

    Cursor() throws IOException {
      finishWriting();
      stopReading();
    }

    boolean next() throws IOException {
      while (reading == null || !stream.next(reading)) {
        stopReading();
        if (!unread.hasNext()) {
          return false;
        }
        reading =
            new DataInputStream(new BufferedInputStream(Files.newInputStream(unread.next().path)));
      }
      return true;
    }
  }

  private void stopReading() {
    IOUtils.closeStream(reading);
    reading = null;
  }

  @Override
  public void close() throws IOException {
    try {
      finishWriting();
    } finally {
      stopReading();
      for (Piece piece : pieces) {
        Files.deleteIfExists(piece.path);
      }
    }
  }

  private static final class Piece {
    final Path path;
    final DataOutputStream out;

    Piece(Path path) throws IOException {
      this.path = path;
      this.out = new DataOutputStream(new BufferedOutputStream(Files.newOutputStream(path)));
    }
  }
}
