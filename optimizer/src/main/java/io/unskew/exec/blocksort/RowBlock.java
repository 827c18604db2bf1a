package io.unskew.exec.blocksort;

import io.unskew.exec.rows.RowTaker;
import java.io.IOException;
import org.apache.hadoop.hive.serde2.lazybinary.LazyBinaryUtils;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Serialized rows that cross the shuffle together: for each, two lengths, its key and value. A key
 * that equals the one before it is left out.
 */
public final class RowBlock {
  private static final int MOST_HEADER_BYTES = 10;

  /** In place of a key's length. */
  private static final int SAME_KEY = -1;

  private final int capacity;
  private BytesWritable bytes = new BytesWritable();
  private int lastKeyStart;
  private int lastKeyLength;

  public RowBlock(int capacity) {
    this.capacity = capacity;
  }

  /** An empty block takes a row of any size. */
  public boolean hasRoomFor(int keyLength, BytesWritable value) {
    return isEmpty() || bytes.getLength() + sizeOf(keyLength, value) <= capacity;
  }

  private static int sizeOf(int keyLength, BytesWritable value) {
    return MOST_HEADER_BYTES + keyLength + value.getLength();
  }

  public void add(byte[] key, int keyLength, BytesWritable value) {
    if (isEmpty()) {
      bytes.setCapacity(Math.max(capacity, sizeOf(keyLength, value)));
    }
    byte[] block = bytes.getBytes();
    boolean repeats =
        !isEmpty()
            && WritableComparator.compareBytes(
                    block, lastKeyStart, lastKeyLength, key, 0, keyLength)
                == 0;
    int end = putLength(block, bytes.getLength(), repeats ? SAME_KEY : keyLength);
    end = putLength(block, end, value.getLength());
    if (!repeats) {
      System.arraycopy(key, 0, block, end, keyLength);
      lastKeyStart = end;
      lastKeyLength = keyLength;
      end += keyLength;
    }
    System.arraycopy(value.getBytes(), 0, block, end, value.getLength());
    bytes.setSize(end + value.getLength());
  }

  private static int putLength(byte[] block, int start, int length) {
    return start + LazyBinaryUtils.writeVLongToByteArray(block, start, length);
  }

  boolean isEmpty() {
    return bytes.getLength() == 0;
  }

  boolean isOversized() {
    return bytes.getCapacity() > capacity;
  }

  public BytesWritable bytes() {
    return bytes;
  }

  /** Lets go of the memory that one very wide row took. */
  public void clear() {
    if (isOversized()) {
      bytes = new BytesWritable();
    }
    bytes.setSize(0);
  }

  /** Takes blocks apart. */
  public static final class Unpacker {
    private final BytesWritable key = new BytesWritable();
    private final BytesWritable value = new BytesWritable();
    private final LazyBinaryUtils.VInt keyLength = new LazyBinaryUtils.VInt();
    private final LazyBinaryUtils.VInt valueLength = new LazyBinaryUtils.VInt();
    private final BytesWritable pieces = new BytesWritable();
    private final RowTaker reader;
    private long rowsBeyondBlocks;

    public Unpacker(RowTaker reader) {
      this.reader = reader;
    }

    /** Takes a block, or the next piece of one that holds a single wide row. */
    public void unpack(BytesWritable record) throws IOException {
      rowsBeyondBlocks--;
      if (pieces.getLength() == 0 && isWhole(record)) {
        takeRows(record);
        return;
      }
      int had = pieces.getLength();
      pieces.setSize(had + record.getLength());
      System.arraycopy(record.getBytes(), 0, pieces.getBytes(), had, record.getLength());
      if (isWhole(pieces)) {
        takeRows(pieces);
        pieces.setSize(0);
      }
    }

    private boolean isWhole(BytesWritable block) {
      return readLengths(block.getBytes(), 0) + keyLength.value + valueLength.value
          <= block.getLength();
    }

    /** Returns where the key starts. */
    private int readLengths(byte[] bytes, int start) {
      LazyBinaryUtils.readVInt(bytes, start, keyLength);
      LazyBinaryUtils.readVInt(bytes, start + keyLength.length, valueLength);
      return start + keyLength.length + valueLength.length;
    }

    private void takeRows(BytesWritable block) throws IOException {
      byte[] bytes = block.getBytes();
      for (int next = 0; next < block.getLength(); next += valueLength.value) {
        next = readLengths(bytes, next);
        if (keyLength.value != SAME_KEY) {
          key.set(bytes, next, keyLength.value);
          next += keyLength.value;
        }
        value.set(bytes, next, valueLength.value);
        reader.take(key, value);
        rowsBeyondBlocks++;
      }
    }

    /** What Tez's count of records lacks to be one of rows. */
    public long rowsBeyondBlocks() {
      return rowsBeyondBlocks;
    }
  }
}
