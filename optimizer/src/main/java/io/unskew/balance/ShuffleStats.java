package io.unskew.balance;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.unskew.verdict.Refusal;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * The counts of a shuffle's source tasks, summed by partition. Tasks that have not reported are
 * taken to be like the others.
 */
public final class ShuffleStats {
  private final List<List<Optional<SourceTaskStats>>> counts;
  private final double[][] rows;
  private final double[] excessOutput;
  private final double[] rowsOfTheTopKey;
  private final Map<Long, double[]> rowsByKey = new HashMap<>();
  private final double[] bytes;
  private final Map<Integer, Refusal> wholeInputs;
  private double hottest;

  /** Takes, for each input, what each of its source tasks has sent. */
  public ShuffleStats(List<List<Optional<SourceTaskStats>>> counts, SplitConstraints constraints) {
    int lanes = constraints.partitions * constraints.lanes;
    this.counts = counts;
    this.rows = new double[counts.size()][lanes];
    this.bytes = new double[counts.size()];
    this.wholeInputs = new HashMap<>(constraints.wholeInputs);
    this.excessOutput = new double[lanes];
    this.rowsOfTheTopKey = new double[lanes];
    for (int input = 0; input < counts.size(); input++) {
      add(input);
    }
    for (int saved : constraints.savedInputs) {
      if (counts.get(saved).stream()
          .anyMatch(count -> count.map(SourceTaskStats::isUnsaved).orElse(true))) {
        IntStream.range(0, inputs())
            .filter(other -> other != saved)
            .forEach(other -> wholeInputs.putIfAbsent(other, Refusal.TOO_MUCH_TO_SAVE));
      }
    }
    rowsByKey.forEach(
        (id, ofKey) -> {
          int lane = (int) (id >>> Integer.SIZE);
          double excess = constraints.multiplies ? HotKey.excessOutput(ofKey) : 0;
          double sum = Arrays.stream(ofKey).sum();
          excessOutput[lane] += excess;
          rowsOfTheTopKey[lane] = Math.max(rowsOfTheTopKey[lane], sum);
          hottest = Math.max(hottest, sum + excess);
        });
  }

  private void add(int input) {
    List<SourceTaskStats> known =
        counts.get(input).stream().filter(Optional::isPresent).map(Optional::get).collect(toList());
    double scale = (double) sourceTasks(input) / Math.max(1, known.size());
    for (SourceTaskStats count : known) {
      bytes[input] += scale * count.bytes();
      count.forEachPartition((lane, sent) -> rows[input][lane] += scale * sent);
      for (SourceTaskStats.Key key : count.keys()) {
        rowsByKey.computeIfAbsent(idOf(key), id -> new double[inputs()])[input] += scale * key.rows;
      }
    }
  }

  private static long idOf(SourceTaskStats.Key key) {
    return (long) key.partition << Integer.SIZE | Integer.toUnsignedLong(key.hash);
  }

  int inputs() {
    return counts.size();
  }

  int sourceTasks(int input) {
    return counts.get(input).size();
  }

  double bytes() {
    return Arrays.stream(bytes).sum();
  }

  double bytes(int input) {
    return bytes[input];
  }

  double rowsOf(int input) {
    return Arrays.stream(rows[input]).sum();
  }

  /** Why an input may not be cut. */
  Optional<Refusal> obstacle(int input) {
    return Optional.ofNullable(wholeInputs.get(input));
  }

  /** All but those of its most frequent key. */
  double rowsOfOtherKeys(int lane) {
    return rows(lane) - rowsOfTheTopKey[lane];
  }

  double hottestKey() {
    return hottest;
  }

  double rows(int input, int lane) {
    return rows[input][lane];
  }

  double rows(int lane) {
    double sum = 0;
    for (double[] ofInput : rows) {
      sum += ofInput[lane];
    }
    return sum;
  }

  double excessOutput(int lane) {
    return excessOutput[lane];
  }

  double weight(int lane) {
    return rows(lane) + excessOutput[lane];
  }

  boolean hasOneKey(int lane) {
    return rowsOfOtherKeys(lane) < 0.5;
  }

  /**
   * For each of these lanes, the weight that an input's source tasks before each index have sent.
   */
  Map<Integer, float[]> runningWeights(int input, List<Integer> lanes) {
    float[][] byLane = new float[excessOutput.length][];
    lanes.forEach(lane -> byLane[lane] = new float[sourceTasks(input) + 1]);
    for (int task = 0; task < sourceTasks(input); task++) {
      int next = task + 1;
      for (int lane : lanes) {
        byLane[lane][next] = byLane[lane][task];
      }
      counts
          .get(input)
          .get(task)
          .ifPresent(
              count -> {
                count.forEachPartition(
                    (lane, sent) -> {
                      if (byLane[lane] != null) {
                        byLane[lane][next] += (float) sent;
                      }
                    });
                for (SourceTaskStats.Key key : count.keys()) {
                  if (byLane[key.partition] != null && excessOutput[key.partition] > 0) {
                    double[] ofKey = requireNonNull(rowsByKey.get(idOf(key)));
                    byLane[key.partition][next] +=
                        (float) (HotKey.excessOutput(ofKey) * key.rows / ofKey[input]);
                  }
                }
              });
    }
    return lanes.stream().collect(toMap(lane -> lane, lane -> byLane[lane]));
  }
}
