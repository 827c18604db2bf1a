package io.unskew.balance;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * How one key's rows are divided: into {@code lanes[i]} parts on input i, with one cell, and so one
 * reducer, for each combination of parts.
 *
 * <pre>
 *   lanes 4 x 1: a spread      lanes 2 x 2: hot on both sides      lanes 1 x 1: only moved
 *   a1b  a2b  a3b  a4b         a1b1  a2b1  a1b2  a2b2              ab
 * </pre>
 *
 * <p>A key that cannot match needs no combinations: all inputs are spread over the same cells.
 */
final class Grid {
  private static final int TURNS_THAT_EVEN_A_LANE = 32;

  private final HotKey key;
  private final int[] lanes;
  private final int cells;

  private Grid(HotKey key, int[] lanes) {
    this.key = key;
    this.lanes = lanes;
    this.cells = key.canMatch() ? Arrays.stream(lanes).reduce(1, (a, b) -> a * b) : lanes[0];
  }

  /**
   * The smallest grid whose cells hold at most {@code grain} rows, or else the finest affordable.
   */
  static Grid choose(
      HotKey key, boolean[] spreadable, int reducers, double grain, double copyBudget) {
    int[] byRows =
        IntStream.range(0, spreadable.length)
            .filter(input -> spreadable[input])
            .boxed()
            .sorted(Comparator.comparingDouble(input -> -key.rows(input)))
            .mapToInt(Integer::intValue)
            .toArray();
    Grid best = of(key, spreadable.length, byRows, 1, 1);
    for (int first = 1; first <= reducers && best.cellRows() > grain; first++) {
      // Beyond half of the reducers take them all: then a wrong estimate cannot unbalance them.
      int wide = first > reducers / 2 ? reducers : first;
      for (int second : new int[] {1, reducers / wide}) {
        Grid grid = of(key, spreadable.length, byRows, wide, second);
        if (grid.copies() <= copyBudget && grid.isClearlyFinerThan(best)) {
          best = grid;
        }
      }
    }
    return best;
  }

  private static Grid of(HotKey key, int inputs, int[] spreadable, int first, int second) {
    int[] lanes = new int[inputs];
    Arrays.fill(lanes, key.canMatch() ? 1 : first);
    if (key.canMatch() && spreadable.length > 0) {
      lanes[spreadable[0]] = first;
    }
    if (key.canMatch() && spreadable.length > 1) {
      lanes[spreadable[1]] = (int) Math.min(second, key.rows(spreadable[1]));
    }
    return new Grid(key, lanes);
  }

  private boolean isClearlyFinerThan(Grid other) {
    // As many cells have the same output, beside which their input would hardly count.
    return cells == other.cells
        ? inputOfACell() < 0.99 * other.inputOfACell()
        : cellRows() < 0.99 * other.cellRows();
  }

  HotKey key() {
    return key;
  }

  int cells() {
    return cells;
  }

  boolean divides(int input) {
    return lanes[input] > 1 && key.rows(input) > 0;
  }

  /** With its part of a many-to-many key's output. */
  double cellRows() {
    return inputOfACell() + key.excessOutput() / cells;
  }

  private double inputOfACell() {
    double rows = 0;
    for (int input = 0; input < lanes.length; input++) {
      rows += key.rows(input) / lanes[input];
    }
    return rows;
  }

  /** The rows that are shuffled in addition. */
  double copies() {
    return key.canMatch() ? Math.max(0, inputOfACell() * cells - key.rows() - 1e-6) : 0;
  }

  /** One input's route: for each of its lanes, the reducers of the cells on that lane. */
  Route route(int hash, int input, int[] reducerOfCell, double leastLoadOfATurn) {
    int stride = key.canMatch() ? Arrays.stream(lanes, 0, input).reduce(1, (a, b) -> a * b) : 1;
    int[] byLane =
        IntStream.range(0, cells)
            .boxed()
            .sorted(Comparator.comparingInt(cell -> cell / stride % lanes[input]))
            .mapToInt(cell -> reducerOfCell[cell])
            .toArray();
    return new Route(hash, key.unmatchableBytes(), byLane, cells / lanes[input])
        .withLongTurnsOf(rowsOfALongTurn(input, leastLoadOfATurn));
  }

  /** A row with many matches counts as so many. */
  private int rowsOfALongTurn(int input, double leastLoad) {
    double least = leastLoad * key.rows(input) / key.load();
    double even = key.rows(input) / lanes[input] / TURNS_THAT_EVEN_A_LANE;
    return (int)
        Math.max(1, Math.max(Math.rint(least), Math.min(SaltLayout.ROWS_OF_AN_AMPLE_TURN, even)));
  }
}
