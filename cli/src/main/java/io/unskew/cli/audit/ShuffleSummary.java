package io.unskew.cli.audit;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One shuffle of one statement, over all its runs. The fields from {@code lastRun} on are those of
 * the last.
 *
 * @param runs how many ended in each state
 * @param days the worst state on each of its last days
 * @param fullestRows those of the fullest reducer under Hive's own plan
 * @param before the fullest reducer over the mean, as predicted for Hive's own plan
 * @param after the same, as predicted for the remedy
 * @param measured the same, as the job had it
 * @param lagMillis how much longer the slowest reducer took than the mean one
 */
public record ShuffleSummary(
    String statement,
    String user,
    String vertex,
    String step,
    String tables,
    Map<State, Long> runs,
    Map<String, State> days,
    String lastRun,
    String lastQuery,
    State state,
    String remedy,
    String cause,
    long fullestRows,
    @Nullable Double before,
    @Nullable Double after,
    @Nullable Double measured,
    long lagMillis) {
  /** Whether a remedy was applied in some runs, and it stayed skewed or unknown in others. */
  boolean wavers() {
    return (runs.containsKey(State.CURED) || runs.containsKey(State.HELPED))
        && (runs.containsKey(State.SKEWED) || runs.containsKey(State.UNKNOWN));
  }

  long allRuns() {
    return runs.values().stream().mapToLong(Long::longValue).sum();
  }
}
