package io.unskew.evidence.sample;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.hadoop.hive.ql.metadata.HiveException;

/** Places runs in a file that can seek by row number: ORC's stripes, or Parquet's row groups. */
final class Stripes {
  /** Entering a stripe decodes its dictionaries, so each one entered gives several runs. */
  private static final int RUNS_PER_STRIPE = 4;

  /** Each stripe's first row, and then the file's number of rows. */
  private final long[] bounds;

  /** Reads rows by their number in the file. It is never asked to go back. */
  interface Cursor {
    Object read(long row) throws HiveException, IOException;
  }

  Stripes(LongStream rowCounts) {
    bounds = LongStream.concat(LongStream.of(0), rowCounts).toArray();
    Arrays.parallelPrefix(bounds, Long::sum);
  }

  long firstRow(int stripe) {
    return bounds[stripe];
  }

  void sample(Cursor cursor, int runs, int runLength, Rows rows) throws HiveException, IOException {
    int stripes = bounds.length - 1;
    int affordable = Math.max(1, runs / RUNS_PER_STRIPE);
    long rowCount = bounds[stripes];
    rows.expect(rowCount);
    if (stripes <= affordable || rowCount <= (long) runs * runLength) {
      for (int run = 0; run < runs; run++) {
        long start = rowCount * run / runs;
        long length = rowCount * (run + 1) / runs - start;
        readRun(cursor, start, length, runLength, rows);
        rows.endRun((double) length);
      }
      return;
    }
    List<WeightedDraw<Integer>> all =
        IntStream.range(0, stripes).mapToObj(i -> new WeightedDraw<>(i, 1)).collect(toList());
    for (WeightedDraw<Integer> stripe :
        WeightedDraw.from(all, this::rowsOf, affordable, rows.phase())) {
      long length = rowsOf(stripe.item);
      for (int part = 0; part < RUNS_PER_STRIPE; part++) {
        long start = bounds[stripe.item] + length * part / RUNS_PER_STRIPE;
        readRun(cursor, start, length / RUNS_PER_STRIPE, runLength, rows);
      }
      rows.endRun(length * stripe.standsFor);
    }
  }

  private long rowsOf(int stripe) {
    return bounds[stripe + 1] - bounds[stripe];
  }

  private static void readRun(
      Cursor cursor, long stretchStart, long stretch, int runLength, Rows rows)
      throws HiveException, IOException {
    long length = Math.min(stretch, runLength);
    long start = stretchStart + (long) ((stretch - length) * rows.phase());
    for (long row = start; row < start + length; row++) {
      rows.add(cursor.read(row));
    }
  }
}
