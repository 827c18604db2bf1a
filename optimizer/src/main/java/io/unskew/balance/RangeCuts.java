package io.unskew.balance;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.function.DoubleToIntFunction;
import java.util.stream.IntStream;

/**
 * Cuts a sorted stream into even parts. A key that is frequent enough to hold a cut is shared by
 * the parts that meet in it, since its rows may come in any order.
 *
 * <pre>
 *   keys      a b c d d d d d d d e f
 *   writers   0 0 0 0 1 1 1 1 2 2 2 2      below d: 0     d: 0, 1 or 2     above d: 2
 * </pre>
 */
public final class RangeCuts implements Serializable {
  private static final long serialVersionUID = 1L;

  /** A shared key's rows are dealt out in units of this part of a writer's. */
  private static final int SHARES_OF_A_PART = 16;

  /** The keys at the cuts, ascending. */
  public final byte[][] bounds;

  /**
   * For the keys below the first bound, for that bound itself, for those up to the next, and so on.
   */
  public final Route[] routes;

  private RangeCuts(List<byte[]> bounds, List<int[]> writers, double rowsOfATurn) {
    this.bounds = bounds.toArray(new byte[0][]);
    this.routes =
        IntStream.range(0, writers.size())
            .mapToObj(
                place ->
                    new Route(place, null, writers.get(place), 1)
                        .withLongTurnsOf((int) Math.max(1, rowsOfATurn)))
            .toArray(Route[]::new);
  }

  /** For rows whose order does not matter. */
  public static RangeCuts anyWay(int[] writers, double rowsOfATurn) {
    return new RangeCuts(emptyList(), singletonList(writers), rowsOfATurn);
  }

  /** At the quantiles of a sorted sample, which has at least a key for each writer. */
  public static RangeCuts atQuantiles(List<byte[]> sample, int[] writers, double rowsOfATurn) {
    double keysOfAPart = (double) sample.size() / writers.length;
    DoubleToIntFunction writerAt =
        place -> writers[(int) Math.min(writers.length - 1, place / keysOfAPart)];
    List<byte[]> bounds = new ArrayList<>();
    List<int[]> routes = new ArrayList<>(singletonList(new int[] {writers[0]}));
    int end = 0;
    for (int cut = 1; cut < writers.length; cut++) {
      int start = (int) (cut * keysOfAPart);
      if (start < end) {
        continue;
      }
      byte[] key = sample.get(start);
      for (end = start; end < sample.size() && Arrays.equals(sample.get(end), key); ) {
        end++;
      }
      while (start > 0 && Arrays.equals(sample.get(start - 1), key)) {
        start--;
      }
      // One sighting does not show that a key is frequent.
      int shares =
          end - start == 1 ? 1 : (int) Math.max(1, SHARES_OF_A_PART * (end - start) / keysOfAPart);
      int[] sharers = new int[shares];
      for (int share = 0; share < shares; share++) {
        sharers[share] = writerAt.applyAsInt(start + (end - start) * (share + 0.5) / shares);
      }
      bounds.add(key);
      routes.add(interleaved(sharers));
      routes.add(new int[] {writerAt.applyAsInt(end)});
    }
    return new RangeCuts(bounds, routes, rowsOfATurn);
  }

  /** A salt by task takes neighbouring shares, and a few tasks should still reach all writers. */
  private static int[] interleaved(int[] ascending) {
    if (ascending[0] == ascending[ascending.length - 1]) {
      return new int[] {ascending[0]};
    }
    int[] round = new int[ascending.length];
    for (int share = 1; share < round.length; share++) {
      round[share] = ascending[share] == ascending[share - 1] ? round[share - 1] + 1 : 0;
    }
    return IntStream.range(0, round.length)
        .boxed()
        .sorted(Comparator.comparingInt(share -> round[share]))
        .mapToInt(share -> ascending[share])
        .toArray();
  }

  /** Whether no row goes to an earlier writer than a row with a lower key. */
  public boolean keepsOrder() {
    if (bounds.length == 0
        || IntStream.range(1, bounds.length)
            .anyMatch(i -> WholeKey.compare(bounds[i - 1], bounds[i]) >= 0)) {
      return bounds.length == 0 && routes[0].choices() == 1;
    }
    int reached = 0;
    for (int place = 0; place < routes.length; place++) {
      IntSummaryStatistics writers = Arrays.stream(routes[place].reducers).summaryStatistics();
      boolean isOneKey = place % 2 == 1;
      if (writers.getMin() < reached || (!isOneKey && writers.getCount() > 1)) {
        return false;
      }
      reached = writers.getMax();
    }
    return true;
  }

  /** Whether a row's writer depends on more than its key. */
  public boolean dealsRows() {
    return Arrays.stream(routes).anyMatch(route -> route.choices() > 1);
  }
}
