package io.unskew.remedy.split.task;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.balance.SourceTaskStats;
import io.unskew.balance.SplitConstraints;
import io.unskew.it.QuickLocalFileSystem;
import io.unskew.verdict.Refusal;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.Path;
import org.apache.tez.dag.api.EdgeManagerPluginContext;
import org.apache.tez.dag.api.EdgeManagerPluginOnDemand;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.UserPayload;
import org.apache.tez.dag.api.VertexManagerPluginContext;
import org.apache.tez.dag.api.event.VertexState;
import org.apache.tez.dag.api.event.VertexStateUpdate;
import org.apache.tez.runtime.api.TaskAttemptIdentifier;
import org.apache.tez.runtime.api.TaskIdentifier;
import org.apache.tez.runtime.api.VertexIdentifier;
import org.apache.tez.runtime.api.events.VertexManagerEvent;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The manager and its edges under an application master in memory, for seeded random counts and
 * orders of events.
 */
class SplitManagerTest {
  private static final List<String> SOURCES = List.of("Map 1", "Map 2");

  @TempDir private java.nio.file.Path scratch;
  private final Map<String, EdgeProperty> edges = new HashMap<>();
  private final int[] sourceTasks = new int[SOURCES.size()];
  private int tasks;
  private int scheduled;

  static IntStream seeds() {
    return IntStream.range(0, 40);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void eachPairOfSourceTasksMeetsOnceInEachLane(int seed) throws Exception {
    Random random = new Random(seed);
    SplitConstraints constraints = new SplitConstraints();
    constraints.partitions = 2 + random.nextInt(6);
    constraints.lanes = 1 + random.nextInt(3);
    constraints.fewestTasks = constraints.partitions;
    constraints.multiplies = true;
    boolean buildSideStaysWhole = random.nextBoolean();
    if (buildSideStaysWhole) {
      constraints.wholeInputs.put(1, Refusal.HOT_SIDE_STAYS_TOGETHER);
    }
    int lanes = constraints.partitions * constraints.lanes;
    int heavy = random.nextInt(lanes);
    tasks = lanes;
    Arrays.setAll(sourceTasks, input -> 4 + random.nextInt(9));

    run(constraints, random, heavy);

    assertThat(scheduled).isEqualTo(tasks);
    List<EdgeManagerPluginOnDemand> routing = List.of(edgeFrom("Map 1"), edgeFrom("Map 2"));
    assertThat(readers(routing.get(0), 0, heavy))
        .as("the heavy lane is split")
        .isNotEqualTo(readers(routing.get(0), sourceTasks[0] - 1, heavy));
    for (int lane = 0; lane < lanes; lane++) {
      for (int streamed = 0; streamed < sourceTasks[0]; streamed++) {
        for (int built = 0; built < sourceTasks[1]; built++) {
          Set<Integer> both = readers(routing.get(0), streamed, lane);
          assertThat(buildSideStaysWhole ? both : Set.of(0)).hasSize(1);
          both.retainAll(readers(routing.get(1), built, lane));
          assertThat(both).hasSize(1);
        }
      }
    }
  }

  private void run(SplitConstraints constraints, Random random, int heavy) throws IOException {
    UserPayload config =
        new SplitManagerConfig(
                constraints,
                new String[][] {{"Map 1"}, {"Map 2"}},
                1,
                new Path(scratch.resolve("decision").toUri()),
                Map.of("fs.file.impl", QuickLocalFileSystem.class.getName()))
            .manager()
            .getUserPayload();
    SplitManager manager = new SplitManager(master(config));
    manager.initialize();
    manager.onVertexStarted(List.<TaskAttemptIdentifier>of());
    List<Runnable> events = new ArrayList<>();
    for (int input = 0; input < SOURCES.size(); input++) {
      String vertex = SOURCES.get(input);
      events.add(
          () ->
              manager.onVertexStateUpdated(new VertexStateUpdate(vertex, VertexState.CONFIGURED)));
      for (int task = 0; task < sourceTasks[input]; task++) {
        long[] rows = random.longs(tasks, 1, 50).toArray();
        rows[heavy] = input == 0 ? 50_000 : random.nextInt(2) * 2000;
        TaskAttemptIdentifier attempt = attemptOf(vertex, task);
        VertexManagerEvent stats =
            VertexManagerEvent.create(
                "Reducer 3",
                SourceTaskStats.of(
                        1000, rows, List.of(new SourceTaskStats.Key(7, heavy, rows[heavy])))
                    .payload());
        stats.setProducerAttemptIdentifier(attempt);
        // A task that reruns reports twice.
        events.addAll(
            Collections.nCopies(
                1 + random.nextInt(2), () -> manager.onVertexManagerEventReceived(stats)));
        events.add(() -> manager.onSourceTaskCompleted(attempt));
      }
    }
    Collections.shuffle(events, random);
    events.forEach(Runnable::run);
  }

  private Set<Integer> readers(EdgeManagerPluginOnDemand edge, int source, int lane)
      throws Exception {
    Set<Integer> readers = new HashSet<>();
    for (int task = 0; task < tasks; task++) {
      if (edge.routeDataMovementEventToDestination(source, lane, task) != null) {
        readers.add(task);
      }
    }
    return readers;
  }

  private EdgeManagerPluginOnDemand edgeFrom(String source) {
    SplitEdge edge =
        new SplitEdge(
            answering(
                EdgeManagerPluginContext.class,
                Map.of(
                    "getUserPayload",
                    edges.get(source).getEdgeManagerDescriptor().getUserPayload())));
    edge.initialize();
    return edge;
  }

  private static TaskAttemptIdentifier attemptOf(String vertex, int task) {
    VertexIdentifier ofVertex = answering(VertexIdentifier.class, Map.of("getName", vertex));
    return answering(
        TaskAttemptIdentifier.class,
        Map.of(
            "getTaskIdentifier",
            answering(
                TaskIdentifier.class,
                Map.of("getIdentifier", task, "getVertexIdentifier", ofVertex))));
  }

  private static <T> T answering(Class<T> type, Map<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> answers.get(method.getName())));
  }

  private VertexManagerPluginContext master(UserPayload config) {
    EdgeProperty shuffle =
        EdgeProperty.create(
            EdgeProperty.DataMovementType.SCATTER_GATHER,
            EdgeProperty.DataSourceType.PERSISTED,
            EdgeProperty.SchedulingType.SEQUENTIAL,
            null,
            null);
    return (VertexManagerPluginContext)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {VertexManagerPluginContext.class},
            (proxy, method, arguments) ->
                switch (method.getName()) {
                  case "getUserPayload" -> config;
                  case "getVertexName" -> "Reducer 3";
                  case "getDAGAttemptNumber" -> 1;
                  case "getInputVertexEdgeProperties" -> Map.of("Map 1", shuffle, "Map 2", shuffle);
                  case "getVertexNumTasks" ->
                      SOURCES.contains(arguments[0])
                          ? sourceTasks[SOURCES.indexOf(arguments[0])]
                          : tasks;
                  case "reconfigureVertex" ->
                      reconfigure((int) arguments[0], (Map<?, ?>) arguments[2]);
                  case "scheduleTasks" -> scheduled += ((List<?>) arguments[0]).size();
                  default -> null;
                });
  }

  private int reconfigure(int count, Map<?, ?> bySource) {
    bySource.forEach((source, edge) -> edges.put((String) source, (EdgeProperty) edge));
    tasks = count;
    return count;
  }
}
