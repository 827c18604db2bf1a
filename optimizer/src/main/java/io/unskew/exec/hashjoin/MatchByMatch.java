package io.unskew.exec.hashjoin;

import io.unskew.exec.blocksort.RowBlock;
import io.unskew.exec.rows.StoredRow;
import java.io.IOException;
import org.apache.hadoop.io.BytesWritable;

/**
 * Joins some rows of a key with one match after another. Hive's join does so if the build side is
 * its left input, and the runs of equal values that this leaves make a written table several times
 * smaller.
 */
final class MatchByMatch {
  private static final int MOST_BYTES = 4 << 20;

  private final int rowsOfATurn;
  private final StoredRow match = new StoredRow();
  private final RowBlock held = new RowBlock(MOST_BYTES);
  private final RowBlock.Unpacker joiner;
  private int rows;

  /** Takes one joined row. */
  interface Output {
    void add(StoredRow match, BytesWritable value) throws IOException;
  }

  MatchByMatch(int rowsOfATurn, Output output) {
    this.rowsOfATurn = rowsOfATurn;
    this.joiner = new RowBlock.Unpacker((noKey, value) -> output.add(match, value));
  }

  void add(StoredRow firstMatch, BytesWritable value) throws IOException {
    if (rows > 0
        && (rows == rowsOfATurn || !firstMatch.isAt(match) || !held.hasRoomFor(0, value))) {
      flush();
    }
    match.moveTo(firstMatch);
    held.add(value.getBytes(), 0, value);
    rows++;
  }

  void flush() throws IOException {
    if (rows > 0) {
      do {
        joiner.unpack(held.bytes());
      } while (match.advance());
      held.clear();
      rows = 0;
    }
  }
}
