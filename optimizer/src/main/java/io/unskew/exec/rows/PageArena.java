package io.unskew.exec.rows;

import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Room for serialized rows, in pages that are never moved or used again. An address is a page's
 * number and a place on it, and is never 0.
 */
final class PageArena {
  private final int pageBytes;
  private ByteBuffer[] buffers = new ByteBuffer[16];

  /** The same pages, which a sort reads without the detour. */
  private byte[][] arrays = new byte[buffers.length][];

  private int pages;
  private int sharedPage;
  private int freeOfTheShared;

  PageArena(int pageBytes) {
    this.pageBytes = pageBytes;
  }

  /** A wide row gets a page of its own, so that little of a shared one is left empty. */
  long allocate(int bytes) {
    if (bytes > pageBytes / 16) {
      return (long) addPage(bytes) << Integer.SIZE;
    }
    if (bytes > freeOfTheShared) {
      sharedPage = addPage(pageBytes);
      freeOfTheShared = pageBytes;
    }
    return (long) sharedPage << Integer.SIZE | extend(bytes);
  }

  /** Whether the latest allocation, which is at {@code address}, can grow in place. */
  boolean canExtend(long address, int bytes) {
    return bytes <= freeOfTheShared && address >>> Integer.SIZE == sharedPage;
  }

  /** Returns the place of the added bytes on their page. */
  int extend(int bytes) {
    freeOfTheShared -= bytes;
    return pageBytes - freeOfTheShared - bytes;
  }

  private int addPage(int bytes) {
    if (++pages == arrays.length) {
      arrays = Arrays.copyOf(arrays, 2 * pages);
      buffers = Arrays.copyOf(buffers, 2 * pages);
    }
    arrays[pages] = new byte[bytes];
    buffers[pages] = ByteBuffer.wrap(arrays[pages]);
    return pages;
  }

  byte[] array(long address) {
    return arrays[(int) (address >>> Integer.SIZE)];
  }

  ByteBuffer buffer(long address) {
    return buffers[(int) (address >>> Integer.SIZE)];
  }
}
