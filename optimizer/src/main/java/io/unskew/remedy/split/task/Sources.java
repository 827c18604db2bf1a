package io.unskew.remedy.split.task;

import static java.util.Collections.emptyMap;

import io.unskew.balance.SourceTaskStats;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.tez.dag.api.EdgeProperty;
import org.apache.tez.dag.api.VertexManagerPluginContext;
import org.apache.tez.runtime.api.TaskAttemptIdentifier;
import org.apache.tez.runtime.api.TaskIdentifier;

/** What a vertex manager has heard of the vertices that send it rows. */
final class Sources {
  private final VertexManagerPluginContext context;
  private final Map<String, Integer> tasks = new HashMap<>();
  private final Map<String, BitSet> ended = new HashMap<>();
  private final Map<String, Map<Integer, SourceTaskStats>> counts = new HashMap<>();

  Sources(VertexManagerPluginContext context) {
    this.context = context;
  }

  /** Only then is its number of tasks final. */
  void configured(String vertex) {
    tasks.put(vertex, context.getVertexNumTasks(vertex));
  }

  void ended(TaskAttemptIdentifier attempt) {
    TaskIdentifier task = attempt.getTaskIdentifier();
    ended
        .computeIfAbsent(task.getVertexIdentifier().getName(), vertex -> new BitSet())
        .set(task.getIdentifier());
  }

  void counted(TaskAttemptIdentifier attempt, SourceTaskStats count) {
    TaskIdentifier task = attempt.getTaskIdentifier();
    counts
        .computeIfAbsent(task.getVertexIdentifier().getName(), vertex -> new HashMap<>())
        .put(task.getIdentifier(), count);
  }

  /**
   * The least part of a shuffling source's tasks that has ended; below 0 until all sources are
   * configured.
   */
  double progress() {
    return !tasks.keySet().containsAll(context.getInputVertexEdgeProperties().keySet())
        ? -1
        : shuffling()
            .filter(vertex -> tasks(vertex) > 0)
            .mapToDouble(
                vertex ->
                    (double) ended.getOrDefault(vertex, new BitSet()).cardinality() / tasks(vertex))
            .min()
            .orElse(1);
  }

  /** The least part of a source's tasks whose counts have come. */
  double countedPart() {
    return shuffling()
        .filter(vertex -> tasks(vertex) > 0)
        .mapToDouble(
            vertex -> (double) counts.getOrDefault(vertex, emptyMap()).size() / tasks(vertex))
        .min()
        .orElse(1);
  }

  Stream<String> shuffling() {
    return context.getInputVertexEdgeProperties().entrySet().stream()
        .filter(
            edge ->
                edge.getValue().getDataMovementType()
                    == EdgeProperty.DataMovementType.SCATTER_GATHER)
        .map(Map.Entry::getKey);
  }

  int tasks(String vertex) {
    return tasks.getOrDefault(vertex, 0);
  }

  /** Of these vertices' tasks, one after another. */
  List<Optional<SourceTaskStats>> countsOf(String[] vertices) {
    List<Optional<SourceTaskStats>> all = new ArrayList<>();
    for (String vertex : vertices) {
      Map<Integer, SourceTaskStats> ofVertex = counts.getOrDefault(vertex, emptyMap());
      IntStream.range(0, tasks(vertex))
          .forEach(task -> all.add(Optional.ofNullable(ofVertex.get(task))));
    }
    return all;
  }

  void forgetCounts() {
    counts.clear();
  }
}
