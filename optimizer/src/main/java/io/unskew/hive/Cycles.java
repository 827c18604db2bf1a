package io.unskew.hive;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Finds the ways through a directed graph, which is given as each vertex's successors. */
final class Cycles {
  private Cycles() {}

  static <V> boolean reaches(V from, V to, Function<V, List<V>> successors) {
    Set<V> seen = new HashSet<>();
    Deque<V> open = new ArrayDeque<>(singletonList(from));
    while (!open.isEmpty()) {
      V vertex = open.remove();
      if (seen.add(vertex)) {
        open.addAll(successors.apply(vertex));
      }
    }
    return seen.contains(to);
  }

  /** The vertices that lie on a cycle. It visits each vertex once if there is none. */
  static <V> List<V> among(Collection<V> vertices, Function<V, List<V>> successors) {
    Set<V> cleared = new HashSet<>();
    return vertices.stream()
        .filter(vertex -> leadsToOne(vertex, successors, new HashSet<>(), cleared))
        .filter(
            vertex ->
                successors.apply(vertex).stream()
                    .anyMatch(next -> reaches(next, vertex, successors)))
        .collect(toList());
  }

  private static <V> boolean leadsToOne(
      V vertex, Function<V, List<V>> successors, Set<V> entered, Set<V> cleared) {
    if (cleared.contains(vertex)) {
      return false;
    }
    if (!entered.add(vertex)) {
      return true;
    }
    for (V next : successors.apply(vertex)) {
      if (leadsToOne(next, successors, entered, cleared)) {
        return true;
      }
    }
    cleared.add(vertex);
    return false;
  }
}
