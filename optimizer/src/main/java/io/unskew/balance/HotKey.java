package io.unskew.balance;

import java.util.Arrays;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A key that is frequent enough for its rows to be counted. */
public final class HotKey {
  private static final int USUAL_MATCHES = 16;

  private final long id;
  private final double[] rows;
  private final double allRows;
  private final double excessOutput;
  private final byte @Nullable [] unmatchableBytes;

  HotKey(long id, double[] rows, byte @Nullable [] unmatchableBytes, boolean multiplies) {
    this.excessOutput = multiplies ? excessOutput(rows) : 0;
    this.id = id;
    this.rows = rows;
    this.allRows = Arrays.stream(rows).sum();
    this.unmatchableBytes = unmatchableBytes;
  }

  long id() {
    return id;
  }

  public int hash() {
    return KeyIds.hash(id);
  }

  /**
   * Hive hashes 0.0 and -0.0 apart, yet joins them where they meet. So a key with a zero keeps
   * clear of its negative twin's reducer, unless Hive's plan has them both there.
   */
  OptionalInt reducerToAvoid(int reducers) {
    int ofTheTwin = Hashes.reducerOf(KeyIds.twinHash(id).orElse(hash()), reducers);
    return ofTheTwin == Hashes.reducerOf(hash(), reducers)
        ? OptionalInt.empty()
        : OptionalInt.of(ofTheTwin);
  }

  /** The hashes that take this key's route: its own, and its twin's if they meet in Hive's plan. */
  IntStream hashes(int reducers) {
    OptionalInt twin = KeyIds.twinHash(id);
    return twin.isPresent() && !reducerToAvoid(reducers).isPresent()
        ? IntStream.of(hash(), twin.getAsInt(), twin.getAsInt() | Integer.MIN_VALUE).distinct()
        : IntStream.of(hash());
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
    return allRows;
  }

  /**
   * The rows that come out of a many-to-many key, beyond the few for each input row that any key
   * may give. Those few grow with the input, and so change no comparison of loads.
   */
  static double excessOutput(double[] rowsByInput) {
    double product = 1;
    double sum = 0;
    for (double ofInput : rowsByInput) {
      product *= Math.max(1, ofInput);
      sum += ofInput;
    }
    return Math.max(0, product - USUAL_MATCHES * sum);
  }

  public double excessOutput() {
    return excessOutput;
  }

  /** The rows that go in, and for a many-to-many key those that come out. */
  public double load() {
    return rows() + excessOutput;
  }

  double outputRows() {
    return canMatch() ? Arrays.stream(rows).reduce(1, (a, b) -> a * b) : rows();
  }
}
