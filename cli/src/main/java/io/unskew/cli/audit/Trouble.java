package io.unskew.cli.audit;

/**
 * The faults, or the missed deadlines, of one statement.
 *
 * @param kind "fault" or "deadline"
 * @param detail as the last run has it
 */
public record Trouble(
    String statement, String kind, long runs, String lastRun, String lastQuery, String detail) {
  Trouble plus(Trouble other) {
    Trouble last = other.lastRun.compareTo(lastRun) >= 0 ? other : this;
    return new Trouble(
        statement, kind, runs + other.runs, last.lastRun, last.lastQuery, last.detail);
  }
}
