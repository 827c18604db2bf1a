package io.unskew.exec.rows;

import java.nio.ByteBuffer;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * A movable view of a row in the pages of a {@link RowsByKey}. A row is the address of the next one
 * with its key, the lengths of its key and value, and their bytes.
 */
@SuppressWarnings("NullAway.Init") // It is moved to a row before it is read.
public final class StoredRow {
  /** No row's address. */
  static final long NONE = 0;

  private static final int KEY_LENGTH = 8;
  private static final int VALUE_LENGTH = 12;
  private static final int HEADER_BYTES = 16;

  private PageArena pages;
  private long address;
  private ByteBuffer page;
  private int start;

  /** Returns the row's address. */
  static long write(PageArena pages, BytesWritable key, BytesWritable value, long next) {
    long address = pages.allocate(HEADER_BYTES + key.getLength() + value.getLength());
    int start = (int) address;
    pages
        .buffer(address)
        .putLong(start, next)
        .putInt(start + KEY_LENGTH, key.getLength())
        .putInt(start + VALUE_LENGTH, value.getLength());
    byte[] page = pages.array(address);
    System.arraycopy(key.getBytes(), 0, page, start + HEADER_BYTES, key.getLength());
    System.arraycopy(
        value.getBytes(), 0, page, start + HEADER_BYTES + key.getLength(), value.getLength());
    return address;
  }

  void moveTo(PageArena pages, long address) {
    this.pages = pages;
    this.address = address;
    this.page = pages.buffer(address);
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
