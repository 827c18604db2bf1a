package io.unskew.exec.rows;

/** Finds a hash among a fixed list of them. Most rows miss, at the cost of one array read. */
public final class HashIndex {
  public static final int ABSENT = -1;

  private final int[] hashes;

  /** Open addressing; a cell holds an index into {@link #hashes} plus one. */
  private final int[] cells;

  private final int shift;

  public HashIndex(int[] hashes) {
    this.hashes = hashes;
    // A sparse table makes a miss a predictable branch.
    this.cells = new int[Math.max(256, Integer.highestOneBit(hashes.length) * 16)];
    this.shift = Integer.numberOfLeadingZeros(cells.length - 1);
    for (int index = 0; index < hashes.length; index++) {
      cells[cellOf(hashes[index])] = index + 1;
    }
  }

  /** The last place of {@code hash} in the list, or {@link #ABSENT}. */
  public int indexOf(int hash) {
    return cells[cellOf(hash)] - 1;
  }

  private int cellOf(int hash) {
    int cell = (hash * 0x9E3779B9) >>> shift;
    while (cells[cell] != 0 && hashes[cells[cell] - 1] != hash) {
      cell = (cell + 1) & (cells.length - 1);
    }
    return cell;
  }
}
