package io.unskew.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.unskew.embedded.TaskRun;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The model behind the figures for 32 and 256 slots. */
class DagTest {
  private final Dag dag =
      new Dag(
          List.of(
              "Map 1 <- Map 4 (BROADCAST_EDGE), Union 3 (CONTAINS)",
              "Reducer 2 <- Map 1 (SIMPLE_EDGE), Map 4 (SIMPLE_EDGE), Union 3 (CONTAINS)",
              "Reducer 3 <- Union 3 (SIMPLE_EDGE)",
              "  Reducer 2 ",
              "    Merge Join Operator"));

  private static TaskRun task(String vertex, long seconds) {
    return new TaskRun("", vertex, 0, 1000 * seconds, 0, 0, 0, Map.of());
  }

  @Test
  void aSecondDagWaitsForTheFirst() {
    TaskRun stitch = new TaskRun("attempt_1_1_2_00_000000_0", "Stitch", 0, 3000, 0, 0, 0, Map.of());

    assertThat(dag.secondsOn(8, List.of(task("Map 4", 5), stitch))).isEqualTo(8);
  }

  @Test
  void aVertexWaitsForItsSourcesAndItsTasksShareTheSlots() {
    List<TaskRun> tasks =
        List.of(
            task("Map 4", 1),
            task("Map 1", 2),
            task("Map 1", 3),
            task("Reducer 2", 10),
            task("Reducer 3", 100));

    assertThat(dag.secondsOn(1, tasks)).isEqualTo(116);
    assertThat(dag.secondsOn(2, tasks)).isEqualTo(114);
  }
}
