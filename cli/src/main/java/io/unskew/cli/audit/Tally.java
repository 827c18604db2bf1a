package io.unskew.cli.audit;

import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Sums up audit entries, in memory that grows only with the distinct statements. */
final class Tally {
  /**
   * A shuffle's measured line takes the place of its decided one, if no more shuffles than this
   * come between.
   */
  private static final int MOST_OPEN = 20_000;

  private final Map<List<String>, History> histories = new HashMap<>();
  private final Map<List<String>, Trouble> troubles = new HashMap<>();
  private final Map<List<String>, Timed> open = new LinkedHashMap<>();

  private record Timed(String time, Entry entry) {}

  void add(String time, Entry entry) {
    if (entry.explain()) {
      return;
    }
    if (entry.isTrouble()) {
      Trouble one =
          new Trouble(
              entry.statementName(),
              String.valueOf(entry.event()),
              1,
              time,
              String.valueOf(entry.query()),
              String.valueOf(entry.detail()));
      troubles.merge(List.of(one.statement(), one.kind()), one, Trouble::plus);
      return;
    }
    List<String> shuffle = List.of(String.valueOf(entry.query()), String.valueOf(entry.vertex()));
    Timed decided = open.remove(shuffle);
    if (entry.measured() != null) {
      count(new Timed(time, entry));
      return;
    }
    if (decided != null) {
      count(decided); // Hive has run the query again.
    }
    open.put(shuffle, new Timed(time, entry));
    if (open.size() > MOST_OPEN) {
      count(requireNonNull(open.remove(open.keySet().iterator().next())));
    }
  }

  private void count(Timed run) {
    histories
        .computeIfAbsent(
            List.of(run.entry.statementName(), String.valueOf(run.entry.vertex())),
            shuffle -> new History())
        .add(run.time, run.entry);
  }

  /** Those that were ever skewed, or may have been; the largest straggler first. */
  List<ShuffleSummary> shuffles() {
    open.values().forEach(this::count);
    open.clear();
    return histories.values().stream()
        .flatMap(history -> history.summary().stream())
        .sorted(
            Comparator.comparingLong(ShuffleSummary::fullestRows)
                .reversed()
                .thenComparing(ShuffleSummary::statement)
                .thenComparing(ShuffleSummary::vertex))
        .toList();
  }

  long statements() {
    return histories.keySet().stream().map(shuffle -> shuffle.get(0)).distinct().count();
  }

  List<Trouble> troubles() {
    return troubles.values().stream()
        .sorted(
            Comparator.comparingLong(Trouble::runs).reversed().thenComparing(Trouble::statement))
        .toList();
  }
}
