package io.unskew.decision;

import static java.util.stream.Collectors.toList;

import io.unskew.task.Hashes;
import io.unskew.task.Route;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Which reducers get the rows of each rerouted key, and the loads that follow. */
public final class Layout {

  /** A simpler layout is kept if it is within this multiple of the best one. */
  private static final double GOOD_ENOUGH = 1.05;

  private final Map<Grid, int[]> reducersOfCells = new LinkedHashMap<>();
  private final boolean rehashes;
  private final Loads loads;
  private final int largestInput;

  /** Gives each key's cells to the emptiest reducers, the largest cells first. */
  private Layout(KeyCensus census, List<Grid> grids, int reducers, boolean rehashes) {
    this.rehashes = rehashes;
    this.largestInput = census.largestInput();
    List<HotKey> keys = grids.stream().map(Grid::key).collect(toList());
    double[] rows =
        census
            .without(keys, reducers, rehashes ? Hashes::mix : IntUnaryOperator.identity())
            .toArray();
    Queue<Integer> emptiest =
        new PriorityQueue<>(
            Comparator.<Integer>comparingDouble(reducer -> rows[reducer]).thenComparingInt(r -> r));
    IntStream.range(0, reducers).forEach(emptiest::add);
    List<Grid> largestFirst = new ArrayList<>(grids);
    largestFirst.sort(Comparator.comparingDouble(grid -> -grid.cellRows()));
    for (Grid grid : largestFirst) {
      // All are taken before any is put back: two cells on one reducer would double rows.
      int[] chosen = IntStream.range(0, grid.cells()).map(cell -> emptiest.remove()).toArray();
      for (int reducer : chosen) {
        rows[reducer] += grid.cellRows();
        emptiest.add(reducer);
      }
      reducersOfCells.put(grid, chosen);
    }
    this.loads = new Loads(rows);
  }

  /** Tries spreading the hot keys, then also moving the warm ones, then also rehashing the rest. */
  public static Layout plan(Skew skew, boolean[] spreadable, boolean mayRehash, long maxCopies) {
    KeyCensus census = skew.census();
    int reducers = skew.reducers();
    double grain = skew.grain();
    double copies = 0;
    List<Grid> all = new ArrayList<>();
    for (HotKey key : skew.keys()) {
      // Copies may double the shuffle, or more where they are few beside the rows that they
      // produce.
      double budget =
          Math.min((double) maxCopies, Math.max(census.rows(), key.outputRows() / 10)) - copies;
      Grid grid = Grid.choose(key, spreadable, reducers, grain, budget);
      copies += grid.copies();
      all.add(grid);
    }
    List<Grid> hot = all.stream().filter(grid -> skew.isHot(grid.key())).collect(toList());
    List<Layout> layouts = new ArrayList<>();
    layouts.add(new Layout(census, hot, reducers, false));
    if (layouts.get(0).loads.imbalance() > GOOD_ENOUGH) {
      layouts.add(new Layout(census, all, reducers, false));
      if (mayRehash) {
        layouts.add(new Layout(census, all, reducers, true));
      }
    }
    double best = layouts.stream().mapToDouble(layout -> layout.loads.fullest()).min().orElse(0);
    layouts.removeIf(layout -> layout.loads.fullest() > GOOD_ENOUGH * best);
    return layouts.get(0);
  }

  public List<Route> routes(int input) {
    List<Route> routes = new ArrayList<>();
    reducersOfCells.forEach(
        (grid, reducers) -> {
          // A key that cannot match has nothing to follow on the other sides.
          if (grid.key().canMatch() || grid.key().rows(input) > 0) {
            routes.add(grid.route(input, reducers));
          }
        });
    return routes;
  }

  /** Whether an input has rows that are spread; where none has, whether it is the largest. */
  public boolean divides(int input) {
    boolean anyDivided = reducersOfCells.keySet().stream().anyMatch(grid -> grid.cells() > 1);
    return anyDivided
        ? reducersOfCells.keySet().stream().anyMatch(grid -> grid.divides(input))
        : input == largestInput;
  }

  public boolean rehashes() {
    return rehashes;
  }

  public Loads loads() {
    return loads;
  }

  public List<HotKey> keys() {
    return reducersOfCells.keySet().stream().map(Grid::key).collect(toList());
  }

  public double copies() {
    return reducersOfCells.keySet().stream().mapToDouble(Grid::copies).sum();
  }
}
