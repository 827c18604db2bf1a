package io.unskew.balance;

import static java.util.Collections.singleton;
import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Which reducers get the rows of each rerouted key, and the loads that follow. */
public final class SaltLayout {
  /** So many neighbours keep a column small that changes slowly. */
  public static final int ROWS_OF_AN_AMPLE_TURN = 4096;

  /** A simpler layout is kept if it is within this multiple of the best one. */
  private static final double GOOD_ENOUGH = 1.05;

  /** As a part of a fair share. */
  private static final double SMALL_KEY = 0.25;

  private final Map<Grid, int[]> reducersOfCells = new LinkedHashMap<>();
  private final boolean rehashes;
  private final LoadEstimate loads;
  private final int largestInput;

  /** Gives each key's cells to the emptiest reducers, the largest cells first. */
  private SaltLayout(KeyCensus census, List<Grid> grids, int reducers, boolean rehashes) {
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
      OptionalInt avoided = grid.key().reducerToAvoid(reducers);
      avoided.ifPresent(reducer -> emptiest.remove(reducer));
      // All are taken before any is put back: two cells on one reducer would double rows.
      int[] chosen = IntStream.range(0, grid.cells()).map(cell -> emptiest.remove()).toArray();
      for (int reducer : chosen) {
        rows[reducer] += grid.cellRows();
        emptiest.add(reducer);
      }
      avoided.ifPresent(emptiest::add);
      reducersOfCells.put(grid, chosen);
    }
    this.loads = new LoadEstimate(rows);
  }

  /** The simplest layout that is about as even as the best. */
  public static SaltLayout plan(Skew skew, SaltConstraints constraints) {
    return plan(skew, constraints, 0);
  }

  /**
   * For a salt that goes by task. A small key may lie in few tasks, whose rows would not reach its
   * parts evenly. So such keys are placed whole, if that alone is even enough.
   */
  public static Optional<SaltLayout> withSmallKeysWhole(Skew skew, SaltConstraints constraints) {
    return Optional.of(plan(skew, constraints, SMALL_KEY * skew.fairShare()))
        .filter(layout -> layout.loads.areEvenEnough());
  }

  private static SaltLayout plan(Skew skew, SaltConstraints constraints, double leastToCut) {
    List<SaltLayout> layouts = new ArrayList<>();
    double coarsest = constraints.leastPartRows > 0 ? skew.fairShare() : skew.grain();
    for (double grain = coarsest; grain > skew.grain(); grain /= 2) {
      addLayouts(skew, constraints, grain, leastToCut, layouts);
    }
    addLayouts(skew, constraints, skew.grain(), leastToCut, layouts);
    double best = layouts.stream().mapToDouble(layout -> layout.loads.fullest()).min().orElse(0);
    layouts.removeIf(layout -> layout.loads.fullest() > GOOD_ENOUGH * best);
    return layouts.get(0);
  }

  /** Tries spreading the hot keys, then also moving the warm ones, then also rehashing the rest. */
  private static void addLayouts(
      Skew skew,
      SaltConstraints constraints,
      double grain,
      double leastToCut,
      List<SaltLayout> layouts) {
    KeyCensus census = skew.census();
    int reducers = skew.reducers();
    double copies = 0;
    List<Grid> all = new ArrayList<>();
    for (HotKey key : skew.keys()) {
      // Copies may double the shuffle, or more where they are few beside the rows that they
      // produce.
      double budget =
          Math.min((double) constraints.maxCopies, Math.max(census.rows(), key.outputRows() / 10))
              - copies;
      double mostCells =
          key.load() < leastToCut
              ? 1
              : Math.min(
                  reducers - (key.reducerToAvoid(reducers).isPresent() ? 1 : 0),
                  key.load() / constraints.leastPartRows);
      Grid grid = Grid.choose(key, constraints.spreadable, (int) mostCells, grain, budget);
      copies += grid.copies();
      all.add(grid);
    }
    List<Grid> hot = all.stream().filter(grid -> skew.isHot(grid.key())).collect(toList());
    SaltLayout simplest = new SaltLayout(census, hot, reducers, false);
    layouts.add(simplest);
    if (simplest.loads.imbalance() > GOOD_ENOUGH) {
      layouts.add(new SaltLayout(census, all, reducers, false));
      if (constraints.mayRehash) {
        layouts.add(new SaltLayout(census, all, reducers, true));
      }
    }
  }

  public List<Route> routes(int input) {
    return routes(input, 0);
  }

  /** For a salt whose turns must not be shorter, even if the loads are then less even. */
  public List<Route> routes(int input, double leastLoadOfATurn) {
    List<Route> routes = new ArrayList<>();
    reducersOfCells.forEach(
        (grid, reducers) -> {
          // A key that cannot match has nothing to follow on the other sides.
          if (grid.key().canMatch() || grid.key().rows(input) > 0) {
            grid.key()
                .hashes(loads.reducers())
                .forEach(hash -> routes.add(grid.route(hash, input, reducers, leastLoadOfATurn)));
          }
        });
    return routes;
  }

  public boolean spreads(int input) {
    return routes(input).stream().anyMatch(route -> route.choices() > 1);
  }

  /** Whether an input has rows that are spread; where none has, whether it is the largest. */
  public boolean divides(int input) {
    boolean anyDivided = reducersOfCells.keySet().stream().anyMatch(grid -> grid.cells() > 1);
    return anyDivided
        ? reducersOfCells.keySet().stream().anyMatch(grid -> grid.divides(input))
        : input == largestInput;
  }

  /** The most reducers of Hive's plan whose rows one reducer gets, its own included. */
  public int mostOrigins() {
    Map<Integer, Set<Integer>> origins = new HashMap<>();
    reducersOfCells.forEach(
        (grid, reducers) -> {
          for (int reducer : reducers) {
            origins
                .computeIfAbsent(reducer, own -> new HashSet<>(singleton(own)))
                .add(Hashes.reducerOf(grid.key().hash(), loads.reducers()));
          }
        });
    return rehashes
        ? loads.reducers()
        : origins.values().stream().mapToInt(Set::size).max().orElse(1);
  }

  public boolean rehashes() {
    return rehashes;
  }

  public LoadEstimate loads() {
    return loads;
  }

  public List<HotKey> keys() {
    return reducersOfCells.keySet().stream().map(Grid::key).collect(toList());
  }

  public double copies() {
    return reducersOfCells.keySet().stream().mapToDouble(Grid::copies).sum();
  }
}
