package io.unskew.runtime;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.io.WritableComparator;

/**
 * Serialized rows in memory, in pages. A row is the lengths of its key and value, and their bytes.
 */
final class RowPile {
  private static final int PAGE_BYTES = 1 << 17;

  /** A wider row gets a page of its own, so that little of a shared one is left empty. */
  private static final int WIDEST_SHARING_ROW = PAGE_BYTES / 16;

  private static final int HEADER_BYTES = 2 * Integer.BYTES;

  private final List<byte[]> pages = new ArrayList<>();
  private int sharedPage;
  private int usedOfTheShared = PAGE_BYTES;

  /** Each row's page and its place there. */
  private long[] rows = new long[1024];

  private int size;
  private long heapBytes;

  void add(BytesWritable key, BytesWritable value) {
    int bytes = HEADER_BYTES + key.getLength() + value.getLength();
    long row = roomFor(bytes);
    byte[] page = pageOf(row);
    int start = (int) row;
    putInt(page, start, key.getLength());
    putInt(page, start + Integer.BYTES, value.getLength());
    System.arraycopy(key.getBytes(), 0, page, start + HEADER_BYTES, key.getLength());
    System.arraycopy(
        value.getBytes(), 0, page, start + HEADER_BYTES + key.getLength(), value.getLength());
    if (size == rows.length) {
      rows = Arrays.copyOf(rows, 2 * size);
    }
    rows[size++] = row;
    heapBytes += bytes + 2 * Long.BYTES + RadixSort.BYTES_OF_A_ROW;
  }

  private long roomFor(int bytes) {
    if (bytes > WIDEST_SHARING_ROW) {
      pages.add(new byte[bytes]);
      return (pages.size() - 1L) << Integer.SIZE;
    }
    if (usedOfTheShared + bytes > PAGE_BYTES) {
      sharedPage = pages.size();
      usedOfTheShared = 0;
      pages.add(new byte[PAGE_BYTES]);
    }
    long row = (long) sharedPage << Integer.SIZE | usedOfTheShared;
    usedOfTheShared += bytes;
    return row;
  }

  private byte[] pageOf(long row) {
    return pages.get((int) (row >>> Integer.SIZE));
  }

  private static void putInt(byte[] page, int start, int number) {
    for (int i = 0; i < Integer.BYTES; i++) {
      page[start + i] = (byte) (number >>> (Integer.SIZE - Byte.SIZE * (i + 1)));
    }
  }

  int size() {
    return size;
  }

  /** With the room that sorting them takes. */
  long heapBytes() {
    return heapBytes;
  }

  RowSource sorted() {
    RadixSort.sort(
        rows,
        size,
        (row, depth) -> {
          byte[] page = pageOf(row);
          int start = (int) row;
          return RadixSort.word(
              page, start + HEADER_BYTES + depth, WritableComparator.readInt(page, start) - depth);
        });
    return new RowSource() {
      private int given;

      @Override
      public boolean next(BytesWritable key, BytesWritable value) {
        if (given == size) {
          return false;
        }
        long row = rows[given++];
        byte[] page = pageOf(row);
        int start = (int) row;
        key.set(page, start + HEADER_BYTES, WritableComparator.readInt(page, start));
        value.set(
            page,
            start + HEADER_BYTES + key.getLength(),
            WritableComparator.readInt(page, start + Integer.BYTES));
        return true;
      }
    };
  }
}
