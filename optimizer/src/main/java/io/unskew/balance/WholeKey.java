package io.unskew.balance;

/** A sampled row's whole key, as its sink serializes it, with the hash that picks its reducer. */
public final class WholeKey {
  private static final int OVERHEAD_BYTES = 48;

  final int hash;
  final byte[] bytes;

  /** False for a key that ties with others whose bytes differ, as 0.0 does with -0.0. */
  final boolean mayBeginARange;

  public WholeKey(int hash, byte[] bytes, boolean mayBeginARange) {
    this.mayBeginARange = mayBeginARange;
    this.hash = hash;
    this.bytes = bytes;
  }

  public long heapBytes() {
    return (long) OVERHEAD_BYTES + bytes.length;
  }

  /** As the shuffle sorts. */
  static int compare(byte[] one, byte[] other) {
    for (int i = 0; i < Math.min(one.length, other.length); i++) {
      if (one[i] != other[i]) {
        return Byte.toUnsignedInt(one[i]) - Byte.toUnsignedInt(other[i]);
      }
    }
    return one.length - other.length;
  }
}
