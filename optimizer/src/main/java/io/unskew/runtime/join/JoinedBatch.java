package io.unskew.runtime.join;

import io.unskew.runtime.StoredRow;
import java.io.IOException;
import java.util.Arrays;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorDeserializeRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.fast.DeserializeRead;
import org.apache.hadoop.hive.serde2.lazybinary.fast.LazyBinaryDeserializeRead;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/**
 * Builds batches of joined rows from serialized ones. The columns are the big side's key and value,
 * then the dimension's key and value.
 *
 * <p>All but the big side's value depend on the match alone, so a batch of one hot key decodes them
 * once and marks them as repeating, which the operators below exploit.
 */
public final class JoinedBatch {
  /**
   * Wide rows fill a batch sooner. Only the big side's count, since the dimension's are not copied.
   */
  private static final int MOST_BYTES = 4 << 20;

  private final VectorizedRowBatch batch;
  private final BatchJoinDesc layout;
  private final Columns bigKey;
  private final Columns bigValue;
  private final Columns dimensionKey;
  private final Columns dimensionValue;
  private final StoredRow firstMatch = new StoredRow();
  private int size;
  private long bytes;
  private boolean oneMatch = true;

  public JoinedBatch(BatchJoinDesc layout) throws HiveException {
    this.layout = layout;
    this.batch = layout.batchContext.createVectorizedRowBatch();
    this.bigKey = new Columns(layout.key.reader(), 0);
    this.bigValue = new Columns(valueReader(layout.bigValueTypes), bigKey.end);
    this.dimensionKey = new Columns(layout.key.reader(), bigValue.end);
    this.dimensionValue = new Columns(valueReader(layout.dimensionValueTypes), dimensionKey.end);
    batch.reset();
  }

  private static DeserializeRead valueReader(TypeInfo[] types) {
    return new LazyBinaryDeserializeRead(types, true);
  }

  void add(StoredRow match, BytesWritable value) throws IOException {
    if (size == 0) {
      firstMatch.moveTo(match);
      pointAt(match, 0);
    } else if (!oneMatch || !match.isAt(firstMatch)) {
      stopRepeating();
      pointAt(match, size);
    }
    bigValue.copy(value, size++);
    // A key's escaped strings are copied even when it is decoded in place.
    bytes += match.keyLength();
  }

  /** Adds a row whose key has no match, with NULLs. */
  void addUnmatched(BytesWritable key, BytesWritable value) throws IOException {
    stopRepeating();
    matchNothing(key, size);
    bigValue.copy(value, size++);
  }

  /** Fills this batch, which must be empty, with rows of one key that were never serialized. */
  public void addAll(
      BytesWritable key,
      @Nullable StoredRow match,
      Shortcut shortcut,
      VectorizedRowBatch from,
      int[] rows,
      int count)
      throws IOException {
    shortcut.copy(from, rows, count, batch, bigValue.start);
    if (match == null) {
      matchNothing(key, 0);
    } else {
      pointAt(match, 0);
    }
    size = count;
  }

  private void stopRepeating() throws IOException {
    for (int row = 1; oneMatch && row < size; row++) {
      pointAt(firstMatch, row);
    }
    oneMatch = false;
  }

  private void pointAt(StoredRow match, int row) throws IOException {
    bigKey.pointAt(match.bytes(), match.keyStart(), match.keyLength(), row);
    dimensionKey.pointAt(match.bytes(), match.keyStart(), match.keyLength(), row);
    dimensionValue.pointAt(match.bytes(), match.valueStart(), match.valueLength(), row);
  }

  private void matchNothing(BytesWritable key, int row) throws IOException {
    bigKey.copy(key, row);
    dimensionKey.setNull(row);
    dimensionValue.setNull(row);
  }

  /** A key of one column, as the first row of a vector of its own. */
  public ColumnVector decodeKey(BytesWritable key) throws IOException, HiveException {
    VectorizedRowBatch scratch = layout.batchContext.createVectorizedRowBatch();
    scratch.reset();
    VectorDeserializeRow<DeserializeRead> decoder = new VectorDeserializeRow<>(layout.key.reader());
    decoder.init(0);
    decoder.setBytes(key.getBytes(), 0, key.getLength());
    decoder.deserialize(scratch, 0);
    return scratch.cols[0];
  }

  boolean isFull() {
    return size == VectorizedRowBatch.DEFAULT_SIZE || bytes > MOST_BYTES;
  }

  /** The rows added so far, valid until {@link #clear}. */
  VectorizedRowBatch finish() {
    if (oneMatch) {
      bigKey.repeatFirstRow();
      dimensionKey.repeatFirstRow();
      dimensionValue.repeatFirstRow();
    }
    batch.size = size;
    return batch;
  }

  void clear() {
    batch.reset();
    size = 0;
    bytes = 0;
    oneMatch = true;
  }

  /** The columns that one serialized key or value fills. */
  private final class Columns {
    private final VectorDeserializeRow<DeserializeRead> decoder;
    private final int start;
    private final int end;
    private final boolean used;

    Columns(DeserializeRead reader, int start) throws HiveException {
      this.start = start;
      this.end = start + reader.typeInfos().length;
      this.used = Arrays.stream(layout.usedColumns).anyMatch(c -> c >= start && c < end);
      this.decoder = new VectorDeserializeRow<>(reader);
      decoder.init(start);
    }

    void copy(BytesWritable serialized, int row) throws IOException {
      if (used) {
        decoder.setBytes(serialized.getBytes(), 0, serialized.getLength());
        decoder.deserialize(batch, row);
        bytes += serialized.getLength();
      }
    }

    /** Leaves strings where they are, so the array must not change. */
    void pointAt(byte[] serialized, int offset, int length, int row) throws IOException {
      if (used) {
        decoder.setBytes(serialized, offset, length);
        decoder.deserializeByRef(batch, row);
      }
    }

    void setNull(int row) {
      for (int column = start; column < end; column++) {
        ColumnVector vector = batch.cols[column];
        vector.noNulls = false;
        vector.isNull[row] = true;
      }
    }

    void repeatFirstRow() {
      for (int column = start; column < end; column++) {
        ColumnVector vector = batch.cols[column];
        vector.isRepeating = true;
        // Some of Hive 3's aggregates look up each row's flag even in a repeating vector.
        Arrays.fill(vector.isNull, 0, size, !vector.noNulls && vector.isNull[0]);
      }
    }
  }
}
