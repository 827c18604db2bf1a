package io.unskew.exec.rows;

import java.nio.ByteBuffer;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * A movable view of a row in the pages of a {@link RowsByKey}. A row is the address of the next one
 * with its key, the lengths of its key and value, and their bytes.
 */
@SuppressWarnings("NullAway.Init") // It is moved to a row before it is read.
public final class StoredRow {
  /** No row's address, since pages are numbered from 1. */
  static final long NONE = 0;

  private static final int KEY_LENGTH = 8;
  private static final int VALUE_LENGTH = 12;
  private static final int HEADER_BYTES = 16;

  private List<ByteBuffer> pages;
  private long address;
  private ByteBuffer page;
  private int start;

  static int sizeOf(BytesWritable key, BytesWritable value) {
    return HEADER_BYTES + key.getLength() + value.getLength();
  }

  /** Returns the address of the row that it appends to a page. */
  static long write(
      List<ByteBuffer> pages, int index, BytesWritable key, BytesWritable value, long next) {
    ByteBuffer page = pages.get(index);
    long address = (index + 1L) << Integer.SIZE | page.position();
    page.putLong(next).putInt(key.getLength()).putInt(value.getLength());
    page.put(key.getBytes(), 0, key.getLength()).put(value.getBytes(), 0, value.getLength());
    return address;
  }

  public void moveTo(List<ByteBuffer> pages, long address) {
    this.pages = pages;
    this.address = address;
    this.page = pages.get((int) (address >>> Integer.SIZE) - 1);
    this.start = (int) address;
  }

  public void moveTo(StoredRow other) {
    moveTo(other.pages, other.address);
  }

  /** Moves on to the next row with this key, if there is one. */
  public boolean advance() {
    long next = page.getLong(start);
    if (next != NONE) {
      moveTo(pages, next);
    }
    return next != NONE;
  }

  @SuppressWarnings("ReferenceEquality") // Equal pages of two tables are still two pages.
  public boolean isAt(StoredRow other) {
    return page == other.page && start == other.start;
  }

  public boolean hasNext() {
    return page.getLong(start) != NONE;
  }

  boolean hasKey(BytesWritable key) {
    return WritableComparator.compareBytes(
            bytes(), keyStart(), keyLength(), key.getBytes(), 0, key.getLength())
        == 0;
  }

  /** A row's bytes never change, so a batch may point at them. */
  @SuppressWarnings("ByteBufferBackingArray") // A page is a whole array.
  public byte[] bytes() {
    return page.array();
  }

  public int keyStart() {
    return start + HEADER_BYTES;
  }

  public int keyLength() {
    return page.getInt(start + KEY_LENGTH);
  }

  public int valueStart() {
    return keyStart() + keyLength();
  }

  public int valueLength() {
    return page.getInt(start + VALUE_LENGTH);
  }
}
