package io.unskew.exec.rows;

import static java.util.Objects.requireNonNull;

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
    key.write(piece.out);
    value.write(piece.out);
    piece.out.writeBoolean(matched);
    piece.rows++;
  }

  public boolean isEmpty() {
    return pieces.isEmpty();
  }

  void finishWriting() throws IOException {
    if (last != null) {
      last.out.close();
    }
  }

  public void readInto(RowReader reader) throws IOException {
    Cursor rows = new Cursor();
    while (rows.next()) {
      reader.read(rows.key, rows.value, rows.matched);
    }
  }

  /** Reads the rows from the first. A file has one cursor at a time. */
  final class Cursor {
    final BytesWritable key = new BytesWritable();
    final BytesWritable value = new BytesWritable();
    private final Iterator<Piece> unread = pieces.iterator();
    private boolean matched;
    private long leftInPiece;

    Cursor() throws IOException {
      finishWriting();
    }

    boolean next() throws IOException {
      if (leftInPiece == 0) {
        IOUtils.closeStream(reading);
        if (!unread.hasNext()) {
          return false;
        }
        Piece piece = unread.next();
        reading = new DataInputStream(new BufferedInputStream(Files.newInputStream(piece.path)));
        leftInPiece = piece.rows;
      }
      DataInputStream in = requireNonNull(reading);
      key.readFields(in);
      value.readFields(in);
      matched = in.readBoolean();
      leftInPiece--;
      return true;
    }
  }

  @Override
  public void close() throws IOException {
    try {
      finishWriting();
    } finally {
      IOUtils.closeStream(reading);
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
