package io.unskew.exec;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.balance.Hashes;
import io.unskew.balance.Route;
import io.unskew.exec.rows.KeyFormat;
import io.unskew.hive.Aggregates;
import io.unskew.it.InMemoryTask;
import io.unskew.remedy.salt.task.RoutingStage;
import io.unskew.remedy.salt.task.Salt;
import io.unskew.remedy.topn.task.WindowLimit;
import io.unskew.remedy.twophase.task.DistinctSpreader;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.metadata.HiveException;
import org.apache.hadoop.hive.ql.plan.PlanUtils;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.io.BytesWritable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each stage must keep true of any rows, for seeded random ones. */
class SinkStagesTest {
  private static final int REDUCERS = 7;
  private static final KeyFormat PARTITION_AND_ORDER =
      new KeyFormat(
          PlanUtils.getReduceKeyTableDesc(
              List.of(new FieldSchema("p", "tinyint", ""), new FieldSchema("o", "tinyint", "")),
              "++",
              "aa"),
          column -> true);

  private record Row(int partition, int order, int id) {}

  private record Sent(Row row, int reducer) {}

  static IntStream seeds() {
    return IntStream.range(0, 25);
  }

  /** Partition 0 is hot, and many rows tie. */
  private static List<Row> rows(Random random, int count) {
    return IntStream.range(0, count)
        .mapToObj(
            id -> new Row(random.nextBoolean() ? 0 : random.nextInt(20), random.nextInt(100), id))
        .toList();
  }

  /** Partitions n and n + 10 share a hash. */
  private static int hashOf(Row row) {
    return row.partition % 10;
  }

  private static List<Sent> through(SinkStage stage, InMemoryTask task, List<Row> rows)
      throws HiveException, IOException {
    List<Sent> sent = new ArrayList<>();
    SinkStage.Run run =
        stage.open(
            task,
            (key, value) ->
                sent.add(
                    new Sent(
                        new Row(
                            key.getBytes()[1],
                            key.getBytes()[3],
                            ByteBuffer.wrap(value.copyBytes()).getInt()),
                        Hashes.reducerOf(key.hashCode(), REDUCERS))));
    for (Row row : rows) {
      HiveKey key =
          new HiveKey(new byte[] {1, (byte) row.partition, 1, (byte) row.order}, hashOf(row));
      key.setDistKeyLength(key.getLength());
      run.collect(
          key, new BytesWritable(ByteBuffer.allocate(Integer.BYTES).putInt(row.id).array()));
    }
    run.finish();
    return sent;
  }

  private static List<Sent> through(SinkStage stage, int task, List<Row> rows)
      throws HiveException, IOException {
    return through(stage, new InMemoryTask(task, null), rows);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aSaltBringsEachPairTogetherOnce(int seed) throws HiveException, IOException {
    Random random = new Random(seed);
    Salt salt = Salt.values()[seed % Salt.values().length];
    // A grid of 3 by 2: the one side picks a row of it, and the other a column.
    List<Sent> left =
        through(
            new RoutingStage.Salted(
                List.of(new Route(0, null, new int[] {0, 1, 2, 3, 4, 5}, 2)), salt, seed % 2 == 0),
            seed,
            rows(random, 200));
    List<Sent> right =
        through(
            new RoutingStage.Salted(
                List.of(new Route(0, null, new int[] {0, 2, 4, 1, 3, 5}, 3)), salt, seed % 2 == 0),
            seed + 1,
            rows(random, 60));

    Map<List<Row>, Integer> meetings = new HashMap<>();
    for (Sent one : left) {
      right.stream()
          .filter(other -> other.row.partition == one.row.partition)
          .forEach(
              other ->
                  meetings.merge(
                      List.of(one.row, other.row),
                      one.reducer == other.reducer ? 1 : 0,
                      Integer::sum));
    }
    assertThat(left.stream().map(Sent::row).distinct()).hasSize(200);
    assertThat(right.stream().map(Sent::row).distinct()).hasSize(60);
    assertThat(Set.copyOf(meetings.values())).containsExactly(1);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aRoutingReadsNoMoreThanItsTraitsSay(int seed) throws HiveException, IOException {
    Random random = new Random(seed);
    List<Row> rows = rows(random, 500);
    List<Row> reordered = new ArrayList<>(rows);
    Collections.shuffle(reordered, random);
    for (Salt salt : Salt.values()) {
      SinkStage stage =
          new RoutingStage.Salted(
              List.of(new Route(0, null, new int[] {0, 1, 2, 3}, 1)), salt, false);
      boolean followsTheOrder =
          !Set.copyOf(through(stage, seed, rows))
              .equals(Set.copyOf(through(stage, seed, reordered)));

      assertThat(
              stage.traits().stream()
                  .anyMatch(Set.of(Trait.READS_POSITION, Trait.COUNTS_EQUAL_KEYS)::contains))
          .as("%s says that it follows the order", salt)
          .isEqualTo(followsTheOrder);
    }
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void aLimitKeepsEveryRowThatCanBeAmongTheFirst(int seed) throws HiveException, IOException {
    Random random = new Random(seed);
    List<Row> rows = rows(random, 5000);
    int limit = 1 + random.nextInt(5);
    boolean dense = random.nextBoolean();
    InMemoryTask task = new InMemoryTask(0, null);

    List<Sent> sent =
        through(new WindowLimit(PARTITION_AND_ORDER, 1, limit, true, dense), task, rows);

    List<Row> kept = sent.stream().map(Sent::row).toList();
    assertThat(firstOf(kept, limit, dense)).isEqualTo(firstOf(rows, limit, dense));
    assertThat(Set.copyOf(kept)).hasSameSizeAs(kept);
    assertThat(sent).allMatch(each -> each.reducer == Hashes.reducerOf(hashOf(each.row), REDUCERS));
    assertThat(task.counters().get("ROWS_DROPPED"))
        .isPositive()
        .isEqualTo(rows.size() - kept.size());
  }

  private static Set<Row> firstOf(List<Row> rows, int limit, boolean dense) {
    Map<Integer, Integer> lastOrders = new HashMap<>();
    rows.stream()
        .collect(Collectors.groupingBy(Row::partition))
        .forEach(
            (partition, ofIt) -> {
              IntStream orders = ofIt.stream().mapToInt(Row::order).sorted();
              lastOrders.put(
                  partition, (dense ? orders.distinct() : orders).limit(limit).max().orElseThrow());
            });
    return rows.stream()
        .filter(row -> row.order <= lastOrders.get(row.partition))
        .collect(Collectors.toSet());
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void equalDistinctValuesMeetFromAllTasks(int seed) throws HiveException, IOException {
    Random random = new Random(seed);
    ReduceSinkDesc sink = Aggregates.sinkFor(List.of(), List.of(), REDUCERS);
    List<Sent> sent = new ArrayList<>();
    for (int task = 0; task < 3; task++) {
      sent.addAll(
          through(new DistinctSpreader(new int[] {0}, sink, false), task, rows(random, 1000)));
    }

    assertThat(sent).hasSize(3000);
    assertThat(
            sent.stream()
                .collect(
                    Collectors.groupingBy(
                        each -> List.of(each.row.partition, each.row.order),
                        Collectors.mapping(Sent::reducer, Collectors.toSet())))
                .values())
        .allMatch(reducers -> reducers.size() == 1);
    assertThat(sent.stream().filter(each -> each.row.partition == 0).map(Sent::reducer).distinct())
        .hasSize(REDUCERS);
    assertThat(sent)
        .filteredOn(each -> hashOf(each.row) != 0)
        .allMatch(each -> each.reducer == Hashes.reducerOf(hashOf(each.row), REDUCERS));
  }
}
