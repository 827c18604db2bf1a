package io.unskew.remedy.salt.task;

import io.unskew.balance.Hashes;
import io.unskew.balance.Route;
import io.unskew.exec.SinkStage;
import io.unskew.exec.rows.ArrivalOrder;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjLongConsumer;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;
import org.jspecify.annotations.Nullable;

/** Sends each row of a sink to its reducers by overwriting the hash that the partitioner reads. */
public final class Router implements SinkStage.Run {
  private final OutputCollector<HiveKey, BytesWritable> shuffle;
  private final ObjLongConsumer<String> counters;
  private final boolean rehashes;
  private final HashIndex index;
  private final Route[] routes;
  private final Salt.Chooser[] salts;

  /** For each route, the one before it with the same hash. */
  private final int[] sameHash;

  /** For each route; null where the order of its rows does not matter. */
  private final @Nullable ArrivalOrder[] orders;

  private final @Nullable CopyMarks marks;
  private long rowsSpread;
  private long rowsCopied;

  public Router(
      RoutingStage routing,
      int taskIndex,
      ObjLongConsumer<String> counters,
      OutputCollector<HiveKey, BytesWritable> shuffle) {
    this.counters = counters;
    this.shuffle = shuffle;
    this.rehashes = routing.rehashes;
    this.marks = routing.marksCopies ? new CopyMarks() : null;
    // Routes for one exact key come last, so that they are tried first.
    this.routes =
        Arrays.stream(routing.routes)
            .sorted(Comparator.comparing(route -> route.onlyKey != null))
            .toArray(Route[]::new);
    this.index = new HashIndex(Arrays.stream(routes).mapToInt(route -> route.hash).toArray());
    this.salts = new Salt.Chooser[routes.length];
    this.orders = new ArrivalOrder[routes.length];
    this.sameHash = new int[routes.length];
    boolean numbers = routing.keepsArrivalOrder && !(shuffle instanceof ArrivalOrder.Keeper);
    Map<Integer, Integer> latest = new HashMap<>();
    for (int i = 0; i < routes.length; i++) {
      salts[i] = routing.salt.chooser(routes[i], taskIndex);
      orders[i] = numbers && routes[i].choices() > 1 ? new ArrivalOrder(taskIndex) : null;
      sameHash[i] = latest.getOrDefault(routes[i].hash, HashIndex.ABSENT);
      latest.put(routes[i].hash, i);
    }
  }

  @Override
  public void collect(HiveKey key, BytesWritable value) throws IOException {
    int hash = key.hashCode();
    int found = index.indexOf(hash);
    while (found != HashIndex.ABSENT && !appliesTo(routes[found], key)) {
      found = sameHash[found];
    }
    if (found != HashIndex.ABSENT) {
      ArrivalOrder order = orders[found];
      follow(
          routes[found],
          salts[found].choose(key, value),
          order == null ? key : order.number(key),
          value);
    } else if (rehashes) {
      send(key, marked(value, 0, 1), Hashes.mix(hash));
    } else {
      shuffle.collect(key, marked(value, 0, 1));
      return;
    }
    // Vectorized sinks reuse the key for a run of equal keys.
    key.setHashCode(hash);
  }

  private static boolean appliesTo(Route route, HiveKey key) {
    return route.onlyKey == null
        || KeyTable.same(
            route.onlyKey, route.onlyKey.length, key.getBytes(), key.getDistKeyLength());
  }

  private void follow(Route route, int choice, HiveKey key, BytesWritable value)
      throws IOException {
    BytesWritable sent = marked(value, choice, route.copies());
    for (int copy = 0; copy < route.copies(); copy++) {
      send(key, sent, route.reducers[choice * route.copies() + copy]);
    }
    rowsSpread += route.reducers.length > route.copies() ? 1 : 0;
    rowsCopied += route.copies() - 1;
  }

  private BytesWritable marked(BytesWritable value, int group, int copies) {
    return marks == null ? value : marks.mark(value, group, copies);
  }

  private void send(HiveKey key, BytesWritable value, int hash) throws IOException {
    key.setHashCode(hash);
    shuffle.collect(key, value);
  }

  @Override
  public void finish() {
    counters.accept("ROWS_SPREAD", rowsSpread);
    counters.accept("ROWS_COPIED", rowsCopied);
  }
}
