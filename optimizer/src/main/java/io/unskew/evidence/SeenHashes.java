package io.unskew.evidence;

import io.unskew.balance.Hashes;

/** Remembers the first 262,144 distinct hashes, in a fixed 2 MB. */
final class SeenHashes {
  private static final int PLACES = 1 << 19;
  static final long BYTES = (long) Integer.BYTES * PLACES;

  private final int[] places = new int[PLACES];
  private int size;

  boolean isNew(int hash) {
    // Zero marks a free place.
    int mark = hash == 0 ? Integer.MIN_VALUE : hash;
    int place = Hashes.reducerOf(Hashes.mix(mark), PLACES);
    for (; places[place] != 0; place = (place + 1) % PLACES) {
      if (places[place] == mark) {
        return false;
      }
    }
    if (size < PLACES / 2) {
      places[place] = mark;
      size++;
    }
    return true;
  }
}
