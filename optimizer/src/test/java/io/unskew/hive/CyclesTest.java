package io.unskew.hive;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CyclesTest {
  @Test
  void namesOnlyTheVerticesOnACycle() {
    List<List<Integer>> successors = asList(asList(1, 3), asList(2), asList(1, 3), emptyList());

    assertThat(Cycles.among(asList(0, 1, 2, 3), successors::get)).containsExactly(1, 2);
  }

  @Test
  void visitsEachVertexOnceWhereThereIsNone() {
    List<Integer> vertices = IntStream.range(0, 100).boxed().collect(toList());
    List<Integer> visited = new ArrayList<>();

    assertThat(
            Cycles.among(
                vertices,
                vertex -> {
                  visited.add(vertex);
                  return vertices.subList(vertex + 1, vertices.size());
                }))
        .isEmpty();
    assertThat(visited).isEqualTo(vertices);
  }
}
