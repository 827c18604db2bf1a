package io.unskew.balance;

import io.unskew.verdict.Refusal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/**
 * A lane that is too heavy for one task. Each input that may be cut is divided into ranges of its
 * source tasks, and each combination of ranges becomes a cell.
 */
final class HeavyLane {
  /**
   * A further cut must bring at least this part of the gain that it would bring with nothing to
   * copy.
   */
  private static final double LEAST_GAIN = 0.5;

  private static final double ALLOWED_GROWTH = 0.1;

  private final int lane;
  private final ShuffleStats stats;
  private final SplitConstraints constraints;
  private final float[][] running;
  private final int[] mostParts;

  /** One task's part of the lane. */
  static final class Cell {
    final TaskAssignment share;
    final double rows;
    final double weight;

    Cell(TaskAssignment share, double rows, double weight) {
      this.share = share;
      this.rows = rows;
      this.weight = weight;
    }
  }

  HeavyLane(int lane, ShuffleStats stats, SplitConstraints constraints, float[][] running) {
    this.lane = lane;
    this.stats = stats;
    this.constraints = constraints;
    this.running = running;
    this.mostParts = new int[running.length];
    boolean mayCut = !constraints.cutsOnlySingleKeys || stats.hasOneKey(lane);
    Arrays.setAll(
        mostParts,
        input ->
            mayCut && !stats.obstacle(input).isPresent()
                ? Math.min(senders(input), partsThatKeepTheTableSmall(input))
                : 1);
  }

  /** Each part of {@code cut} may store again the other inputs' rows that its lesser keys match. */
  private int partsThatKeepTheTableSmall(int cut) {
    double most = Integer.MAX_VALUE;
    for (int copied = 0; copied < running.length; copied++) {
      double all = stats.rowsOf(copied);
      double repeated = Math.min(stats.rows(copied, lane), stats.rowsOfOtherKeys(lane));
      if (copied != cut
          && stats.rowsOfOtherKeys(lane) > ALLOWED_GROWTH * all
          && repeated / all * stats.bytes(copied) > constraints.mostRepeatedBytes) {
        most = Math.min(most, 1 + ALLOWED_GROWTH * all / repeated);
      }
    }
    return (int) most;
  }

  private int senders(int input) {
    float[] sums = running[input];
    return (int)
        IntStream.range(1, sums.length).filter(task -> sums[task] > sums[task - 1]).count();
  }

  /** What keeps it in one piece, if anything but the limits on the whole shuffle does. */
  Optional<Refusal> obstacle() {
    int largest =
        IntStream.range(0, running.length)
            .boxed()
            .max(Comparator.comparingDouble(input -> stats.rows(input, lane)))
            .orElse(0);
    if (stats.obstacle(largest).isPresent()) {
      return stats.obstacle(largest);
    }
    if (senders(largest) < 2) {
      return Optional.of(Refusal.ONE_SOURCE_TASK);
    }
    return partsThatKeepTheTableSmall(largest) < 2
        ? Optional.of(Refusal.LARGER_TABLE)
        : Optional.empty();
  }

  /** The fewest cells that weigh about {@code target} or less, or else as many as it can have. */
  List<Cell> cut(double target) {
    int[] parts = new int[running.length];
    Arrays.fill(parts, 1);
    Deque<Integer> steps = new ArrayDeque<>();
    while (weightOfACell(parts) > target) {
      OptionalInt input = bestToCut(parts);
      if (!input.isPresent()) {
        break;
      }
      parts[input.getAsInt()]++;
      steps.push(input.getAsInt());
    }
    List<Cell> cells = cells(parts);
    while (!steps.isEmpty()
        && cells.stream().anyMatch(cell -> cell.rows < constraints.leastPartRows)) {
      parts[steps.pop()]--;
      cells = cells(parts);
    }
    return cells;
  }

  private OptionalInt bestToCut(int[] parts) {
    double now = weightOfACell(parts);
    OptionalInt best = OptionalInt.empty();
    double bestGain = LEAST_GAIN;
    for (int input = 0; input < parts.length; input++) {
      parts[input]++;
      double gain = (1 - weightOfACell(parts) / now) * parts[input];
      if (gain >= bestGain
          && parts[input] <= mostParts[input]
          && count(parts) <= constraints.mostTasks
          && stats.rows(lane) / count(parts) >= constraints.leastPartRows) {
        best = OptionalInt.of(input);
        bestGain = gain;
      }
      parts[input]--;
    }
    return best;
  }

  private static int count(int[] parts) {
    return Arrays.stream(parts).reduce(1, (a, b) -> a * b);
  }

  private double weightOfACell(int[] parts) {
    double weight = stats.excessOutput(lane) / count(parts);
    for (int input = 0; input < parts.length; input++) {
      weight += stats.rows(input, lane) / parts[input];
    }
    return weight;
  }

  private List<Cell> cells(int[] parts) {
    int[][] bounds = new int[parts.length][];
    Arrays.setAll(bounds, input -> bounds(running[input], parts[input]));
    int[] ranges = Arrays.stream(bounds).mapToInt(ofInput -> ofInput.length - 1).toArray();
    List<Cell> cells = new ArrayList<>();
    for (int cell = count(ranges) - 1; cell >= 0; cell--) {
      TaskAssignment share =
          new TaskAssignment(lane, 1, new int[parts.length], new int[parts.length]);
      double rows = 0;
      double output = stats.excessOutput(lane);
      for (int input = 0, rest = cell; input < parts.length; rest /= ranges[input], input++) {
        int range = ranges[input] - 1 - rest % ranges[input];
        share.from[input] = bounds[input][range];
        share.to[input] = bounds[input][range + 1];
        float[] sums = running[input];
        double part =
            (sums[share.to[input]] - sums[share.from[input]])
                / Math.max(1.0, sums[sums.length - 1]);
        rows += part * stats.rows(input, lane);
        output *= part;
      }
      cells.add(new Cell(share, rows, rows + output));
    }
    return cells;
  }

  /**
   * Where each range begins, and where the last ends. Together they hold every source task once.
   */
  private static int[] bounds(float[] sums, int parts) {
    int tasks = sums.length - 1;
    IntStream.Builder bounds = IntStream.builder().add(0);
    int last = 0;
    for (int part = 1; part < parts; part++) {
      float wanted = sums[tasks] * part / parts;
      int found = Arrays.binarySearch(sums, wanted);
      int above = Math.min(tasks, found >= 0 ? found : -found - 1);
      int nearest =
          above > 0 && wanted - sums[above - 1] < sums[above] - wanted ? above - 1 : above;
      if (sums[nearest] > sums[last] && sums[nearest] < sums[tasks]) {
        bounds.add(nearest);
        last = nearest;
      }
    }
    return bounds.add(tasks).build().toArray();
  }
}
