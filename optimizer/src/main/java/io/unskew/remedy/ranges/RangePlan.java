package io.unskew.remedy.ranges;

import io.unskew.balance.Hashes;
import io.unskew.balance.HotKey;
import io.unskew.balance.LoadEstimate;
import io.unskew.balance.Route;
import io.unskew.balance.SaltLayout;
import io.unskew.exec.rows.KeyTable;
import io.unskew.plan.WindowSpec;
import io.unskew.remedy.RuleContext;
import io.unskew.remedy.ranges.task.Ranges;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.io.BytesWritable;

/**
 * Cuts each hot partition of a window at quantiles of its sampled keys, and works out the loads.
 * Every source task sends every range its own neighbours, so the copies grow with tasks times
 * ranges times the frame.
 */
final class RangePlan {
  /** With fewer sampled keys for each range, the ranges would differ too much. */
  private static final int FEWEST_KEYS_OF_A_RANGE = 2;

  final List<Ranges> partitions = new ArrayList<>();
  final LoadEstimate loads;

  /** Whether a partition got fewer ranges than reducers, so that its copies do not outnumber it. */
  boolean isHeldBackByCopies;

  double copies;

  private final RuleContext context;
  private final WindowSpec window;
  private final WindowNeeds needs;
  private final double sourceTasks;

  /** For each reducer, the rows beyond those that the layout has planned. */
  private final double[] extraRows;

  RangePlan(RuleContext context, WindowSpec window, WindowNeeds needs, SaltLayout layout) {
    this.context = context;
    this.window = window;
    this.needs = needs;
    this.sourceTasks = needs.neighbours() > 0 || needs.ranksDensely ? context.sourceTasks() : 0;
    this.extraRows = new double[layout.loads().reducers()];
    Map<Integer, Double> rowsByHash = new HashMap<>();
    for (HotKey key : layout.keys()) {
      rowsByHash.merge(key.hash(), key.rows(), Double::sum);
    }
    layout.routes(0).forEach(route -> cut(route, rowsByHash.getOrDefault(route.hash, 0.0)));
    this.loads = layout.loads().plus(extraRows);
  }

  private void cut(Route route, double rows) {
    List<byte[]> keys = context.skew.census().wholeKeys(route.hash);
    if (!needs.isOrdered() && !keys.isEmpty()) {
      partitions.add(new Ranges(route, partitionOf(keys), new byte[0][], route.choices()));
      return;
    }
    Arrays.stream(route.reducers).forEach(reducer -> extraRows[reducer] -= rows / route.choices());
    if (keys.size() < FEWEST_KEYS_OF_A_RANGE) {
      extraRows[Hashes.reducerOf(route.hash, extraRows.length)] += rows;
      return;
    }
    byte[] partition = partitionOf(keys);
    keys.removeIf(key -> !KeyTable.startsWith(new BytesWritable(key), partition));
    double affordable = 1 + rows / Math.max(1, sourceTasks * needs.neighbours());
    isHeldBackByCopies |= affordable < route.choices();
    int wanted =
        (int) Math.min(affordable, Math.min(route.choices(), keys.size() / FEWEST_KEYS_OF_A_RANGE));

    List<byte[]> starts = new ArrayList<>();
    int start = 0;
    for (int range = 1; range < wanted; range++) {
      int next = nearestChangeOfKey(keys, keys.size() * range / wanted);
      if (next > start && next < keys.size()) {
        load(route.reducers[starts.size()], keys, start, next, rows);
        starts.add(firstPeerOf(keys.get(next)));
        start = next;
      }
    }
    load(route.reducers[starts.size()], keys, start, keys.size(), rows);
    partitions.add(new Ranges(route, partition, starts.toArray(new byte[0][]), starts.size() + 1));
  }

  /** Two partitions can share a hash; the larger has the middle key. */
  private byte[] partitionOf(List<byte[]> keys) {
    byte[] middle = keys.get(keys.size() / 2);
    return Arrays.copyOf(
        middle, context.shuffle.keyFormat().lengthOfPrefix(middle, window.partitionColumns));
  }

  private byte[] firstPeerOf(byte[] key) {
    return window.includesPeers() && window.isVectorized()
        ? TimestampPeers.firstOf(key, context.shuffle.keyFormat(), window.partitionColumns)
        : key;
  }

  /** For the range that holds the sampled keys from {@code start} to before {@code end}. */
  private void load(int reducer, List<byte[]> keys, int start, int end, double rows) {
    double rowsOfASampledKey = rows / keys.size();
    long earlierOfATask =
        needs.ranksDensely
            ? keys.stream().limit(start).map(ByteBuffer::wrap).distinct().count()
            : needs.rowsBefore;
    double neighbours =
        Math.min(start * rowsOfASampledKey, sourceTasks * earlierOfATask)
            + Math.min((keys.size() - end) * rowsOfASampledKey, sourceTasks * needs.rowsAfter);
    copies += neighbours;
    extraRows[reducer] += (end - start) * rowsOfASampledKey + neighbours;
  }

  private static int nearestChangeOfKey(List<byte[]> keys, int place) {
    int first = place;
    int end = place;
    while (first > 0 && Arrays.equals(keys.get(first - 1), keys.get(place))) {
      first--;
    }
    while (end < keys.size() && Arrays.equals(keys.get(end), keys.get(place))) {
      end++;
    }
    return place - first <= end - place ? first : end;
  }
}
