package io.unskew.decision;

import io.unskew.evidence.KeyIds;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A key that is frequent enough for its rows to be counted. */
public final class HotKey {
  private final long id;
  private final double[] rows;
  private final byte @Nullable [] unmatchableBytes;

  HotKey(long id, double[] rows, byte @Nullable [] unmatchableBytes) {
    this.id = id;
    this.rows = rows;
    this.unmatchableBytes = unmatchableBytes;
  }

  long id() {
    return id;
  }

  public int hash() {
    return KeyIds.hash(id);
  }

  public boolean canMatch() {
    return unmatchableBytes == null;
  }

  /** The serialized key, if it holds a NULL that cannot match. */
  public byte @Nullable [] unmatchableBytes() {
    return unmatchableBytes;
  }

  public double rows(int input) {
    return rows[input];
  }

  public double rows() {
    return Arrays.stream(rows).sum();
  }

  double outputRows() {
    return canMatch() ? Arrays.stream(rows).reduce(1, (a, b) -> a * b) : rows();
  }
}
