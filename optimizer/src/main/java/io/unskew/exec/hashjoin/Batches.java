package io.unskew.exec.hashjoin;

import io.unskew.exec.rows.StoredRow;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hive.ql.exec.vector.VectorizedRowBatch;
import org.apache.hadoop.io.BytesWritable;

/**
 * Hands joined rows to a vectorized tail.
 *
 * <p>A key with many matches has them decoded once, into batches of their own. Each of its rows
 * then only sets the streamed side's columns of those, as repeating.
 */
final class Batches implements JoinedRows {
  /** Fewer matches do not pay for a batch of their own. */
  private static final int MANY_MATCHES = 128;

  /** A key's further matches are decoded again for each row. */
  private static final int MOST_BATCHES_OF_MATCHES = 16;

  /** Of all those batches together, since wide ones are large. */
  private static final int MOST_COLUMNS = 256;

  private final BatchJoinDesc layout;
  private final JoinedBatch mixed;
  private final Tail tail;
  private final int mostBatches;
  private final List<JoinedBatch> ofMatches = new ArrayList<>();
  private final StoredRow firstMatch = new StoredRow();
  private final StoredRow firstUndecoded = new StoredRow();
  private final StoredRow lastKey = new StoredRow();
  private int batchesInUse;
  private boolean hasUndecoded;
  private boolean lastKeyHasMany;

  interface Tail {
    void take(VectorizedRowBatch batch) throws IOException;
  }

  Batches(BatchJoinDesc layout, Tail tail) throws IOException {
    this.layout = layout;
    this.mixed = new JoinedBatch(layout);
    this.tail = tail;
    this.mostBatches =
        Math.max(1, Math.min(MOST_BATCHES_OF_MATCHES, MOST_COLUMNS / layout.columnTypes().size()));
  }

  @Override
  public void add(StoredRow match, BytesWritable value) throws IOException {
    mixed.add(match, value);
    if (mixed.isFull()) {
      flush();
    }
  }

  @Override
  public void addUnmatched(BytesWritable key, BytesWritable value) throws IOException {
    mixed.addUnmatched(key, value);
    if (mixed.isFull()) {
      flush();
    }
  }

  @Override
  public void addEach(StoredRow match, BytesWritable value) throws IOException {
    if (!match.hasNext() || !hasManyMatches(match)) {
      JoinedRows.super.addEach(match, value);
      return;
    }
    if (batchesInUse == 0 || !match.isAt(firstMatch)) {
      decode(match);
    }
    if (layout.keepsOrderOfMatches) {
      flush();
    }
    for (int i = 0; i < batchesInUse; i++) {
      tail.take(ofMatches.get(i).withStreamedValue(value));
    }
    if (hasUndecoded) {
      match.moveTo(firstUndecoded);
      JoinedRows.super.addEach(match, value);
    }
  }

  private boolean hasManyMatches(StoredRow match) {
    if (!match.isAt(lastKey)) {
      lastKey.moveTo(match);
      int matches = 1;
      while (matches < MANY_MATCHES && match.advance()) {
        matches++;
      }
      lastKeyHasMany = matches == MANY_MATCHES;
      match.moveTo(lastKey);
    }
    return lastKeyHasMany;
  }

  private void decode(StoredRow match) throws IOException {
    firstMatch.moveTo(match);
    firstUndecoded.moveTo(match);
    hasUndecoded = true;
    for (batchesInUse = 0; hasUndecoded && batchesInUse < mostBatches; batchesInUse++) {
      if (batchesInUse == ofMatches.size()) {
        ofMatches.add(new JoinedBatch(layout));
      }
      hasUndecoded = ofMatches.get(batchesInUse).holdMatches(firstUndecoded);
    }
  }

  @Override
  public void flush() throws IOException {
    tail.take(mixed.finish());
    mixed.clear();
  }
}
