package io.unskew.balance;

import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * Where one sink sends the rows of one hot key.
 *
 * <p>The reducers form {@code choices()} groups of {@code copies} each. The salt picks a group and
 * the row goes to all of its reducers. So one copy is a spread, one choice is a replication, and
 * several of both are one axis of a grid.
 *
 * <p>A key is known by the hash that Hive's sink gives it. Rows that Hive brings together have the
 * same hash and so take the same route, whatever their types or bytes; keys that merely share a
 * hash are spread and copied together, which costs a little time and no row.
 */
public final class Route implements Serializable {
  private static final long serialVersionUID = 1L;

  public final int hash;
  public final byte @Nullable [] onlyKey;
  public final int[] reducers;
  private final int copies;

  private int rowsOfALongTurn = 1;

  /**
   * Makes a route.
   *
   * @param onlyKey for a key that cannot match and so gets no copies, its serialized bytes, since a
   *     key that can match may share its hash
   */
  public Route(int hash, byte @Nullable [] onlyKey, int[] reducers, int copies) {
    this.hash = hash;
    this.onlyKey = onlyKey;
    this.reducers = reducers;
    this.copies = copies;
  }

  Route withLongTurnsOf(int rows) {
    rowsOfALongTurn = rows;
    return this;
  }

  public int choices() {
    return reducers.length / copies;
  }

  public int copies() {
    return copies;
  }

  public int rowsOfALongTurn() {
    return rowsOfALongTurn;
  }

  /**
   * A NULL is serialized as one byte, so a longer key that cannot match holds other columns too.
   */
  public boolean holdsValues() {
    return onlyKey != null && onlyKey.length > 1;
  }
}
