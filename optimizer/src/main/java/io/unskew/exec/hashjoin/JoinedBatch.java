package io.unskew.exec.hashjoin;

import static java.util.Objects.requireNonNull;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.BOOLEAN;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.BYTE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DATE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DECIMAL;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.DOUBLE;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.FLOAT;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.INT;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.LONG;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.SHORT;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.STRING;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.TIMESTAMP;
import static org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory.VARCHAR;

import io.unskew.exec.rows.StoredRow;
import io.unskew.exec.vectortail.ColumnVectors;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import org.apache.hadoop.hive.ql.exec.vector.ColumnVector;
import org.apache.hadoop.hive.ql.exec.vector.VectorDeserializeRow;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.serde2.fast.DeserializeRead;
import org.apache.hadoop.hive.serde2.objectinspector.PrimitiveObjectInspector.PrimitiveCategory;
import org.apache.hadoop.hive.serde2.typeinfo.PrimitiveTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BytesWritable;
import org.jspecify.annotations.Nullable;

/**
 * Builds batches of joined rows from serialized ones. The columns are the streamed side's key and
 * value, then the build side's key and value.
 *
 * <p>All but the streamed side's value depend on the match alone, so a batch of one hot key decodes
 * them once and marks them as repeating, which the operators below exploit.
 */
public final class JoinedBatch {
  /**
   * Wide rows fill a batch sooner. Only the streamed side's count, since the build side's are not
   * copied.
   */
  private static final int MOST_BYTES = 4 << 20;

  private static final Set<PrimitiveCategory> HELD =
      EnumSet.of(
          BOOLEAN, BYTE, SHORT, INT, LONG, FLOAT, DOUBLE, DECIMAL, STRING, VARCHAR, DATE,
          TIMESTAMP);

  private final VectorizedRowBatch batch;
  private final BatchJoinDesc layout;
  private final Columns streamedKey;
  private final Columns streamedValue;
  private final Columns buildKey;
  private final Columns buildValue;
  private final StoredRow firstMatch = new StoredRow();
  private final BytesWritable firstUnmatchedKey = new BytesWritable();
  private boolean beginsUnmatched;
  private int size;
  private long bytes;
  private boolean oneMatch = true;

  public JoinedBatch(BatchJoinDesc layout) throws IOException {
    this.layout = layout;
    this.batch = requireNonNull(layout.batchContext).createVectorizedRowBatch();
    this.streamedKey = keyColumns(0);
    this.streamedValue = valueColumns(layout.streamedValueTypes(), streamedKey.end);
    this.buildKey = keyColumns(streamedValue.end);
    this.buildValue = valueColumns(layout.buildValueTypes(), buildKey.end);
    batch.reset();
  }

  /** Whether a value of this type comes out of a batch as it comes out of Hive's join. */
  public static boolean holds(TypeInfo type) {
    return type instanceof PrimitiveTypeInfo
        && HELD.contains(((PrimitiveTypeInfo) type).getPrimitiveCategory());
  }

  private Columns keyColumns(int start) throws IOException {
    VectorDeserializeRow<DeserializeRead> keys = new VectorDeserializeRow<>(layout.key.reader());
    try {
      keys.init(start);
    } catch (HiveException e) {
      throw new IOException(e);
    }
    RowDecoder decoder =
        (serialized, offset, length, row, copiesStrings) -> {
          keys.setBytes(serialized, offset, length);
          if (copiesStrings) {
            keys.deserialize(batch, row);
          } else {
            keys.deserializeByRef(batch, row);
          }
        };
    return new Columns(decoder, start, layout.key.types.length);
  }

  private Columns valueColumns(TypeInfo[] types, int start) {
    return new Columns(new ValueDecoder(types, batch.cols, start), start, types.length);
  }

  void add(StoredRow match, BytesWritable value) throws IOException {
    if (size == 0) {
      beginsUnmatched = false;
      firstMatch.moveTo(match);
      pointAt(match, 0);
    } else if (!oneMatch || beginsUnmatched || !match.isAt(firstMatch)) {
      stopRepeating();
      pointAt(match, size);
    }
    streamedValue.copy(value, size++);
    // A key's escaped strings are copied even when it is decoded in place.
    bytes += match.keyLength();
  }

  /** Adds a row whose key has no match, with NULLs. */
  void addUnmatched(BytesWritable key, BytesWritable value) throws IOException {
    if (size == 0) {
      beginsUnmatched = true;
      firstUnmatchedKey.set(key);
      matchNothing(key, 0);
    } else if (!oneMatch || !beginsUnmatched || !firstUnmatchedKey.equals(key)) {
      stopRepeating();
      matchNothing(key, size);
    }
    streamedValue.copy(value, size++);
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
    shortcut.copy(from, rows, count, batch, streamedValue.start);
    if (match == null) {
      matchNothing(key, 0);
    } else {
      pointAt(match, 0);
    }
    size = count;
  }

  /**
   * Holds a batch's worth of a key's matches, for {@link #withStreamedValue}.
   *
   * @return whether more follow, to the first of which it has advanced {@code match}
   */
  boolean holdMatches(StoredRow match) throws IOException {
    clear();
    boolean more;
    do {
      pointAt(match, size++);
      more = match.advance();
    } while (more && !isFull());
    return more;
  }

  /** The matches that it holds, each joined with one row. */
  VectorizedRowBatch withStreamedValue(BytesWritable value) throws IOException {
    for (int column = 0; column < batch.numCols; column++) {
      if ((column >= streamedValue.start && column < streamedValue.end)
          || column >= buildValue.end) {
        ColumnVectors.clear(batch.cols[column]);
      }
    }
    streamedValue.pointAt(value.getBytes(), 0, value.getLength(), 0);
    streamedValue.repeatFirstRow();
    batch.selectedInUse = false;
    batch.size = size;
    return batch;
  }

  private void stopRepeating() throws IOException {
    for (int row = 1; oneMatch && row < size; row++) {
      if (beginsUnmatched) {
        matchNothing(firstUnmatchedKey, row);
      } else {
        pointAt(firstMatch, row);
      }
    }
    oneMatch = false;
  }

  private void pointAt(StoredRow match, int row) throws IOException {
    streamedKey.pointAt(match.bytes(), match.keyStart(), match.keyLength(), row);
    buildKey.pointAt(match.bytes(), match.keyStart(), match.keyLength(), row);
    buildValue.pointAt(match.bytes(), match.valueStart(), match.valueLength(), row);
  }

  private void matchNothing(BytesWritable key, int row) throws IOException {
    streamedKey.copy(key, row);
    buildKey.setNull(row);
    buildValue.setNull(row);
  }

  /** A key's columns, as the first row of vectors of their own. */
  public ColumnVector[] decodeKey(BytesWritable key) throws IOException {
    JoinedBatch scratch = new JoinedBatch(layout);
    scratch.streamedKey.decoder.decode(key.getBytes(), 0, key.getLength(), 0, true);
    return Arrays.copyOf(scratch.batch.cols, streamedKey.end);
  }

  boolean isFull() {
    return size == VectorizedRowBatch.DEFAULT_SIZE || bytes > MOST_BYTES;
  }

  /** The rows added so far, valid until {@link #clear}. */
  public VectorizedRowBatch finish() {
    if (oneMatch) {
      streamedKey.repeatFirstRow();
      buildKey.repeatFirstRow();
      buildValue.repeatFirstRow();
    }
    batch.size = size;
    return batch;
  }

  public void clear() {
    batch.reset();
    size = 0;
    bytes = 0;
    oneMatch = true;
  }

  /** The columns that one serialized key or value fills. */
  private final class Columns {
    private final RowDecoder decoder;
    private final int start;
    private final int end;
    private final boolean used;

    Columns(RowDecoder decoder, int start, int count) {
      this.decoder = decoder;
      this.start = start;
      this.end = start + count;
      this.used = Arrays.stream(layout.usedColumns).anyMatch(c -> c >= start && c < end);
    }

    void copy(BytesWritable serialized, int row) throws IOException {
      if (used) {
        decoder.decode(serialized.getBytes(), 0, serialized.getLength(), row, true);
        bytes += serialized.getLength();
      }
    }

    /** Leaves strings where they are, so the array must not change. */
    void pointAt(byte[] serialized, int offset, int length, int row) throws IOException {
      if (used) {
        decoder.decode(serialized, offset, length, row, false);
      }
    }

    void setNull(int row) {
      for (int column = start; column < end; column++) {
        ColumnVectors.setNull(batch.cols[column], row);
      }
    }

    void repeatFirstRow() {
      for (int column = start; column < end; column++) {
        ColumnVectors.repeatFirstRow(batch.cols[column]);
      }
    }
  }
}
