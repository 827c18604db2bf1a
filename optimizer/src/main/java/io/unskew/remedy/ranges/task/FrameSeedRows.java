package io.unskew.remedy.ranges.task;

import io.unskew.exec.rows.HeldRow;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.BytesWritable;

/**
 * Picks rows that give each moving sum and average a value. For a frame that holds only NULLs, Hive
 * gives NULL until the partition has had a value, and 0 or NaN from then on. So a range needs one
 * earlier row with a value, even from far outside its frames.
 */
final class FrameSeedRows {
  final List<HeldRow> rows = new ArrayList<>();

  private final Arguments arguments;
  private final BitSet unprimed = new BitSet();

  FrameSeedRows(Arguments arguments, int functions) {
    this.arguments = arguments;
    unprimed.set(0, functions);
  }

  /** Keeps a copy of the row if it is the first with a value for one of the functions. */
  boolean take(HiveKey key, BytesWritable value) throws HiveException {
    if (unprimed.isEmpty()) {
      return false;
    }
    arguments.read(key, value);
    boolean primes = false;
    for (int i = unprimed.nextSetBit(0); i >= 0; i = unprimed.nextSetBit(i + 1)) {
      if (arguments.of(i)[0] != null) {
        unprimed.clear(i);
        primes = true;
      }
    }
    if (primes) {
      rows.add(new HeldRow().set(key, value));
    }
    return primes;
  }
}
