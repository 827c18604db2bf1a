package io.unskew.balance;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.verdict.Refusal;
import java.util.Arrays;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class SplitPlannerTest {
  private static Optional<SourceTaskStats> count(long[] rows) {
    return SourceTaskStats.in(
        SourceTaskStats.of(10 * Arrays.stream(rows).sum(), rows, emptyList()).payload());
  }

  private static List<Optional<SourceTaskStats>> sources(
      int tasks, IntFunction<long[]> rowsOfTask) {
    return IntStream.range(0, tasks)
        .mapToObj(task -> count(rowsOfTask.apply(task)))
        .collect(toList());
  }

  private static SplitConstraints constraints(int partitions) {
    SplitConstraints constraints = new SplitConstraints();
    constraints.partitions = partitions;
    constraints.fewestTasks = partitions;
    return constraints;
  }

  private static SplitPlanner.Decision decide(
      SplitConstraints constraints, List<List<Optional<SourceTaskStats>>> inputs) {
    return new SplitPlanner(new ShuffleStats(inputs, constraints), constraints).decide();
  }

  private static long[] withHotShare(int partitions, long rows, double share) {
    long[] byPartition = new long[partitions];
    Arrays.fill(byPartition, (long) (rows * (1 - share) / partitions));
    byPartition[partitions / 3] += (long) (rows * share);
    return byPartition;
  }

  @Test
  void everyPairOfSourceTasksMeetsOnceInEveryLane() {
    int split = 0;
    for (int seed = 0; seed < 300; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      SplitConstraints constraints = constraints(random.nextInt(1, 9));
      constraints.lanes = random.nextInt(1, 4);
      constraints.fewestTasks = random.nextInt(1, constraints.partitions + 1);
      constraints.bytesOfATask = random.nextInt(1, 20_000);
      constraints.mostMergedKeys = random.nextBoolean() ? 0 : SplitConstraints.ANY_NUMBER;
      constraints.leastPartRows = random.nextInt(300);
      boolean keepsWhole = random.nextBoolean();
      if (keepsWhole) {
        constraints.wholeInputs.put(1, Refusal.HOT_SIDE_STAYS_TOGETHER);
      }
      int lanes = constraints.partitions * constraints.lanes;
      IntFunction<long[]> skewed =
          task ->
              IntStream.range(0, lanes)
                  .mapToLong(
                      lane ->
                          random.nextInt(3) == 0 ? 0 : random.nextInt(lane % 5 == 1 ? 3000 : 40))
                  .toArray();
      int[] tasks = {random.nextInt(0, 9), random.nextInt(0, 9)};
      SplitPlanner.Decision decision =
          decide(constraints, Arrays.asList(sources(tasks[0], skewed), sources(tasks[1], skewed)));
      split += decision.split.refusal.isPresent() ? 0 : 1;
      for (int meeting = 0; meeting < lanes * tasks[0] * tasks[1]; meeting++) {
        int lane = meeting % lanes;
        int left = meeting / lanes % tasks[0];
        int right = meeting / lanes / tasks[0];
        assertThat(decision.shares)
            .as("seed %d", seed)
            .filteredOn(
                s ->
                    lane >= s.firstLane
                        && lane < s.firstLane + s.lanes
                        && left >= s.from[0]
                        && left < s.to[0]
                        && right >= s.from[1]
                        && right < s.to[1])
            .hasSize(1);
      }
      assertThat(decision.shares)
          .allMatch(share -> !keepsWhole || (share.from[1] == 0 && share.to[1] == tasks[1]));
    }
    assertThat(split).isGreaterThan(100);
  }

  @Test
  void evensOutTheLargestJobsWithinHivesLimitOnReducers() {
    SplitConstraints constraints = constraints(1009);
    constraints.mostTasks = 1009;
    long[] ofATask = withHotShare(1009, 2_000_000, 0.6);
    List<TaskAssignment> shares =
        decide(constraints, singletonList(sources(10_000, task -> ofATask))).shares;
    LongSummaryStatistics rows =
        shares.stream()
            .mapToLong(
                share ->
                    Arrays.stream(ofATask, share.firstLane, share.firstLane + share.lanes).sum()
                        * (share.to[0] - share.from[0]))
            .summaryStatistics();
    assertThat(shares.size()).isLessThanOrEqualTo(1009);
    assertThat(rows.getMax() / rows.getAverage()).isLessThan(1.3);
  }

  @Test
  void copiesNoMoreThanTheLimit() {
    SplitConstraints constraints = constraints(8);
    constraints.maxCopies = 100;
    assertThat(
            decide(
                    constraints,
                    Arrays.asList(
                        sources(16, task -> withHotShare(8, 10_000, 0.6)),
                        sources(1, task -> withHotShare(8, 8000, 0))))
                .split
                .refusal)
        .contains(Refusal.TOO_MANY_COPIES);
  }
}
