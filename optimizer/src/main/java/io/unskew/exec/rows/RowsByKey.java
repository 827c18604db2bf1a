package io.unskew.exec.rows;

import java.io.IOException;
import java.util.Optional;
import org.apache.hadoop.io.BytesWritable;
import org.apache.tez.runtime.library.api.KeyValueReader;
import org.jspecify.annotations.Nullable;

/**
 * Rows by their key, serialized as their sink sent them.
 *
 * <p>A lookup's time goes in cache misses. So the rows are packed into pages, where finding one
 * takes under a third of the time that it takes in a {@code HashMap}.
 */
public final class RowsByKey {
  /** A row's header, and its three cells and the old ones when the table has just grown. */
  private static final int OVERHEAD_BYTES = 72;

  /** Small, since each row of a batch can keep a page alive. */
  private static final int PAGE_BYTES = 1 << 15;

  private PageArena pages;
  private final StoredRow found = new StoredRow();

  /** Open addressing; a cell holds a key's hash and the address of its first row. */
  private int[] hashes;

  private long[] addresses;
  private int keys;

  public RowsByKey() {
    clear();
  }

  /** Lets go of the pages but does not reuse them, since a batch may still point at their rows. */
  public void clear() {
    pages = new PageArena(PAGE_BYTES);
    hashes = new int[16];
    addresses = new long[hashes.length];
    keys = 0;
  }

  public static long heapBytes(BytesWritable key, BytesWritable value) {
    return (long) OVERHEAD_BYTES + key.getLength() + value.getLength();
  }

  /**
   * Empty if the rows exceed {@code maxBytes}. That depends on their total alone, not on their
   * order, so every attempt of a task decides alike.
   */
  public static Optional<RowsByKey> read(KeyValueReader broadcast, long maxBytes)
      throws IOException {
    RowsByKey rows = new RowsByKey();
    long bytes = 0;
    while (broadcast.next()) {
      BytesWritable key = (BytesWritable) broadcast.getCurrentKey();
      BytesWritable value = (BytesWritable) broadcast.getCurrentValue();
      bytes += heapBytes(key, value);
      if (bytes > maxBytes) {
        return Optional.empty();
      }
      rows.add(key, value);
    }
    return Optional.of(rows);
  }

  public void add(BytesWritable key, BytesWritable value) {
    int hash = KeyTable.hashOf(key.getBytes(), key.getLength());
    int cell = cellOf(key, hash);
    long next = addresses[cell];
    hashes[cell] = hash;
    addresses[cell] = StoredRow.write(pages, key, value, next);
    if (next == StoredRow.NONE && ++keys > addresses.length / 3 * 2) {
      grow();
    }
  }

  /** The key's first row, in a view that the next call moves. */
  public @Nullable StoredRow find(BytesWritable key) {
    int cell = cellOf(key, KeyTable.hashOf(key.getBytes(), key.getLength()));
    return addresses[cell] == StoredRow.NONE ? null : found;
  }

  /** The key's cell, with {@link #found} at its row, or else the empty one where it belongs. */
  private int cellOf(BytesWritable key, int hash) {
    int mask = addresses.length - 1;
    int cell = hash & mask;
    for (; addresses[cell] != StoredRow.NONE; cell = (cell + 1) & mask) {
      if (hashes[cell] == hash) {
        found.moveTo(pages, addresses[cell]);
        if (found.hasKey(key)) {
          break;
        }
      }
    }
    return cell;
  }

  private void grow() {
    int[] oldHashes = hashes;
    long[] oldAddresses = addresses;
    hashes = new int[2 * oldHashes.length];
    addresses = new long[hashes.length];
    int mask = hashes.length - 1;
    for (int old = 0; old < oldHashes.length; old++) {
      if (oldAddresses[old] != StoredRow.NONE) {
        int cell = oldHashes[old] & mask;
        while (addresses[cell] != StoredRow.NONE) {
          cell = (cell + 1) & mask;
        }
        hashes[cell] = oldHashes[old];
        addresses[cell] = oldAddresses[old];
      }
    }
  }
}
