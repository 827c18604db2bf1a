package io.unskew.remedy.ranges.task;

import static java.util.Collections.emptyList;

import io.unskew.exec.rows.HeldRow;
import io.unskew.exec.rows.RowCodec;
import io.unskew.remedy.salt.task.Salt;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.io.BytesWritable;

/**
 * Sends one hot partition's rows to their ranges. At the end it tells each range what it needs of
 * the others.
 */
final class PartitionCutter {
  private static final int BYTES_OF_RANKED_KEYS = 16 << 20;

  private final int index;
  private final Ranges ranges;
  private final RangeRouter window;
  private final MarkedRows out;
  private final Totals totals;
  private final Salt.Chooser salt;
  private final FrameSeedRows seeds;
  private final SeenKeys ranked;
  private final Range[] all;
  private HeldRow spare = new HeldRow();

  private static final class Range {
    /** Both in ascending order. */
    final List<HeldRow> first = new ArrayList<>();

    final List<HeldRow> last = new ArrayList<>();

    final FrameSeedRows seeds;

    /** Of its rows but the last ones and the seed rows. */
    final Totals.Sum sum;

    Range(FrameSeedRows seeds, Totals.Sum sum) {
      this.seeds = seeds;
      this.sum = sum;
    }

    void add(HiveKey key, BytesWritable value) throws HiveException {
      if (!seeds.take(key, value)) {
        sum.add(key, value);
      }
    }
  }

  PartitionCutter(
      int index, RangeRouter window, MarkedRows out, Totals totals, Arguments moving, int task)
      throws HiveException {
    this.index = index;
    this.ranges = window.partitions[index];
    this.window = window;
    this.out = out;
    this.totals = totals;
    this.salt = window.salt.chooser(ranges.route, task);
    this.seeds = new FrameSeedRows(moving, window.moving.size());
    this.ranked = new SeenKeys(BYTES_OF_RANKED_KEYS / window.partitions.length);
    this.all = new Range[ranges.reducers.length];
    for (int range = 0; range < all.length; range++) {
      all[range] = new Range(new FrameSeedRows(moving, window.moving.size()), totals.new Sum());
    }
  }

  void send(HiveKey key, BytesWritable value) throws IOException, HiveException {
    int place = window.ordered ? ranges.rangeOf(key) : salt.choose(key, value);
    Range range = all[place];
    out.send(ranges.reducers[place], MarkedRows.mark(index, false), key, value);
    if (window.ranksDensely && place + 1 < all.length && ranked.add(key)) {
      // The later ranges' own windows count this row, so it stays out of their totals.
      for (int later = place + 1; later < all.length; later++) {
        out.send(ranges.reducers[later], MarkedRows.mark(index, true), key, value);
      }
      return;
    }
    if (window.rowsAfter > 0
        && (range.first.size() < window.rowsAfter
            || key.compareTo(range.first.get(window.rowsAfter - 1).key) <= 0)) {
      insert(range.first, spare.set(key, value));
      spare =
          range.first.size() > window.rowsAfter
              ? range.first.remove(window.rowsAfter)
              : new HeldRow();
    }
    if (window.rowsBefore == 0
        || (range.last.size() == window.rowsBefore && key.compareTo(range.last.get(0).key) < 0)) {
      range.add(key, value);
    } else {
      insert(range.last, spare.set(key, value));
      if (range.last.size() > window.rowsBefore) {
        spare = range.last.remove(0);
        range.add(spare.key, spare.value);
      } else {
        spare = new HeldRow();
      }
    }
  }

  private static void insert(List<HeldRow> rows, HeldRow row) {
    int found = Collections.binarySearch(rows, row, HeldRow.BY_KEY_AND_VALUE);
    rows.add(found < 0 ? -found - 1 : found, row);
  }

  /**
   * A range's total of earlier rows leaves out the neighbours and seed rows that it gets, since its
   * own window counts those.
   */
  void sendTheRest(List<Merger> mergers) throws IOException, HiveException {
    Deque<HeldRow> neighbours = new ArrayDeque<>();
    List<Object[]> earlier = new ArrayList<>();
    Object[] sum = totals.new Sum().partials();
    for (int place = 0; place < all.length; place++) {
      earlier.add(sum);
      sendCopies(seeds.rows, place);
      sendCopies(neighbours, place);
      neighbours.addAll(all[place].last);
      boolean isLast = place + 1 == all.length;
      List<HeldRow> leftBehind = all[place].seeds.rows;
      while (neighbours.size() > (isLast ? 0 : window.rowsBefore)) {
        leftBehind.add(neighbours.remove());
      }
      leftBehind.addAll(isLast ? seeds.rows : emptyList());
      for (HeldRow row : leftBehind) {
        if (isLast || !seeds.take(row.key, row.value)) {
          all[place].sum.add(row.key, row.value);
        }
      }
      Object[] next = all[place].sum.partials();
      for (int i = 0; i < next.length; i++) {
        next[i] = mergers.get(i).mergeToKeep(sum[i], next[i]);
      }
      sum = next;
    }
    RowCodec codec = PrefixAggregate.codecOf(window.carried);
    for (int place = all.length - 1; place >= 0; place--) {
      sendCopies(neighbours, place);
      Collections.reverse(all[place].first);
      all[place].first.forEach(neighbours::addFirst);
      while (neighbours.size() > window.rowsAfter) {
        neighbours.removeLast();
      }
      Object[] told = earlier.get(place);
      for (int i = 0; i < told.length; i++) {
        told[i] = window.carried[i].kind == PrefixAggregate.Kind.WHOLE ? sum[i] : told[i];
      }
      if (told.length > 0) {
        out.sendTotals(ranges.reducers[place], index, codec.write(told));
      }
    }
  }

  private void sendCopies(Collection<HeldRow> rows, int place) throws IOException {
    for (HeldRow row : rows) {
      out.send(ranges.reducers[place], MarkedRows.mark(index, true), row.key, row.value);
    }
  }
}
