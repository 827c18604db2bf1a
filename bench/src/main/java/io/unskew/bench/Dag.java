package io.unskew.bench;

import static java.util.stream.Collectors.groupingBy;

import io.unskew.embedded.TaskRun;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;

/** The shape of a Tez DAG, on which measured task times can be replayed. */
final class Dag {
  private static final Pattern VERTEX = Pattern.compile("(?:Map|Reducer|Union) \\d+");
  private static final Pattern EDGE = Pattern.compile("(" + VERTEX + ") \\((\\w+)\\)");

  private final Map<String, Set<String>> sources = new HashMap<>();

  /** Reads the lines of a classic EXPLAIN. */
  Dag(List<String> plan) {

    for (String line : plan.stream().map(String::strip).toList()) {
      String[] sides = line.split(" <- ", 2);
      if (sides.length == 2) {
        EDGE.matcher(sides[1])
            .results()
            .forEach(edge -> addEdge(edge.group(1), sides[0], edge.group(2)));
      }
    }
  }

  /** EXPLAIN draws a union's edge towards its member, against the flow of the rows. */
  private void addEdge(String from, String to, String type) {
    boolean reversed = type.equals("CONTAINS");
    sources
        .computeIfAbsent(reversed ? from : to, vertex -> new HashSet<>())
        .add(reversed ? to : from);
  }

  /** A stitch is a DAG of its own, which begins when the one before it has ended. */
  double secondsOn(int slots, List<TaskRun> tasks) {
    return tasks.stream().collect(groupingBy(TaskRun::dag)).values().stream()
        .mapToDouble(ofDag -> secondsOfOne(slots, ofDag))
        .sum();
  }

  /**
   * A vertex starts when all its sources have ended; each task takes the slot that is free first.
   */
  private double secondsOfOne(int slots, List<TaskRun> tasks) {
    Queue<Long> freeAt = new PriorityQueue<>(Collections.nCopies(slots, 0L));
    Map<String, Long> ends = new HashMap<>();
    Set<String> open = new TreeSet<>(sources.keySet());
    sources.values().forEach(open::addAll);
    tasks.forEach(task -> open.add(task.vertex()));
    while (!open.isEmpty()) {
      String next =
          open.stream()
              .filter(vertex -> ends.keySet().containsAll(sourcesOf(vertex)))
              .min(Comparator.comparingLong(vertex -> readyAt(vertex, ends)))
              .orElseThrow();
      long ready = readyAt(next, ends);
      long end = ready;
      for (TaskRun task : tasks) {
        if (task.vertex().equals(next)) {
          long taskEnd = Math.max(ready, freeAt.remove()) + task.millis();
          freeAt.add(taskEnd);
          end = Math.max(end, taskEnd);
        }
      }
      ends.put(next, end);
      open.remove(next);
    }
    return Collections.max(ends.values()) / 1000.0;
  }

  private Set<String> sourcesOf(String vertex) {
    return sources.getOrDefault(vertex, Set.of());
  }

  private long readyAt(String vertex, Map<String, Long> ends) {
    return sourcesOf(vertex).stream()
        .mapToLong(source -> ends.getOrDefault(source, 0L))
        .max()
        .orElse(0);
  }
}
