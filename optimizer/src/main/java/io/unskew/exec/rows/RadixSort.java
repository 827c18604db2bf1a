package io.unskew.exec.rows;

import java.util.Arrays;

/**
 * A stable sort of rows by the bytes of their keys, as the shuffle orders them.
 *
 * <p>It takes seven bytes of every key at a time, sorts by those alone, and goes on only among the
 * keys that still tie. So it never compares two keys, and reads a prefix that many keys share only
 * once for each row. A comparison sort spends most of its time on just that prefix.
 */
final class RadixSort {
  /** The words, and a second copy of them and of the rows. */
  static final int BYTES_OF_A_ROW = 3 * Long.BYTES;

  private static final int BYTES_OF_A_WORD = 7;
  private static final int KEY_GOES_ON = BYTES_OF_A_WORD + 1;
  private static final int MOST_FOR_INSERTION = 48;
  private static final int DIGITS = 256;

  private final Keys keys;
  private final long[] rows;
  private final long[] words;
  private final long[] movedRows;
  private final long[] movedWords;
  private final int[] places = new int[DIGITS];

  /** The start, end and depth of each stretch of rows that tie so far. */
  private int[] open = new int[48];

  private int opened;

  /** Finds a row's key. */
  interface Keys {
    /** By {@link RadixSort#word}, of the key's bytes from {@code depth} on. */
    long wordOf(long row, int depth);
  }

  private RadixSort(long[] rows, int size, Keys keys) {
    this.keys = keys;
    this.rows = rows;
    this.words = new long[size];
    this.movedRows = new long[size];
    this.movedWords = new long[size];
  }

  static void sort(long[] rows, int size, Keys keys) {
    RadixSort sort = new RadixSort(rows, size, keys);
    sort.open(0, size, 0);
    while (sort.opened > 0) {
      sort.opened -= 3;
      sort.refine(sort.open[sort.opened], sort.open[sort.opened + 1], sort.open[sort.opened + 2]);
    }
  }

  /**
   * Up to seven bytes, then zeros. The last byte is their number, so a key that ends comes first.
   */
  static long word(byte[] bytes, int start, int length) {
    long word = Math.min(length, KEY_GOES_ON);
    for (int i = 0; i < Math.min(length, BYTES_OF_A_WORD); i++) {
      word |= (bytes[start + i] & 0xffL) << (Byte.SIZE * (BYTES_OF_A_WORD - i));
    }
    return word;
  }

  private void open(int start, int end, int depth) {
    if (end - start > 1) {
      if (opened == open.length) {
        open = Arrays.copyOf(open, 2 * opened);
      }
      open[opened++] = start;
      open[opened++] = end;
      open[opened++] = depth;
    }
  }

  private void refine(int start, int end, int depth) {
    long differing = 0;
    for (int i = start; i < end; i++) {
      words[i] = keys.wordOf(rows[i], depth);
      differing |= words[i] ^ words[start];
    }
    if (end - start <= MOST_FOR_INSERTION) {
      insertEach(start, end);
    } else {
      for (int shift = 0; shift < Long.SIZE; shift += Byte.SIZE) {
        if (digit(differing, shift) != 0) {
          sortByDigit(start, end, shift);
        }
      }
    }
    int first = start;
    for (int i = start + 1; i <= end; i++) {
      if (i == end || words[i] != words[first]) {
        if (digit(words[first], 0) == KEY_GOES_ON) {
          open(first, i, depth + BYTES_OF_A_WORD);
        }
        first = i;
      }
    }
  }

  private static int digit(long word, int shift) {
    return (int) (word >>> shift) & (DIGITS - 1);
  }

  private void insertEach(int start, int end) {
    for (int i = start + 1; i < end; i++) {
      long word = words[i];
      long row = rows[i];
      int place = i;
      for (; place > start && Long.compareUnsigned(words[place - 1], word) > 0; place--) {
        words[place] = words[place - 1];
        rows[place] = rows[place - 1];
      }
      words[place] = word;
      rows[place] = row;
    }
  }

  private void sortByDigit(int start, int end, int shift) {
    Arrays.fill(places, 0);
    for (int i = start; i < end; i++) {
      places[digit(words[i], shift)]++;
    }
    int next = start;
    for (int digit = 0; digit < DIGITS; digit++) {
      int count = places[digit];
      places[digit] = next;
      next += count;
    }
    for (int i = start; i < end; i++) {
      int place = places[digit(words[i], shift)]++;
      movedWords[place] = words[i];
      movedRows[place] = rows[i];
    }
    System.arraycopy(movedWords, start, words, start, end - start);
    System.arraycopy(movedRows, start, rows, start, end - start);
  }
}
