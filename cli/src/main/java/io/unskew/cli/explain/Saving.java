package io.unskew.cli.explain;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * What Unskew could do for one statement.
 *
 * @param rowsSpared how many fewer rows the fullest reducers of its shuffles are expected to get,
 *     added up
 * @param seconds the time for those rows, at a guessed speed
 * @param unknown how many shuffles lack evidence, and may be evened out while the job runs
 */
public record Saving(
    String file,
    int line,
    String statement,
    long rowsSpared,
    double seconds,
    long staySkewed,
    long unknown) {
  /** About what a merge join's reducer manages on narrow rows; wider ones take longer. */
  private static final double ROWS_A_SECOND = 1_000_000;

  private static final Pattern ROWS = Pattern.compile("\\(([\\d,]+) rows\\)");

  /** The greatest first, and none for a statement whose shuffles are all even. */
  static List<Saving> ranked(List<Explanation> statements) {
    return statements.stream()
        .map(Saving::of)
        .filter(saving -> saving.rowsSpared + saving.staySkewed + saving.unknown > 0)
        .sorted(
            Comparator.comparingLong(Saving::rowsSpared)
                .thenComparingLong(Saving::staySkewed)
                .reversed())
        .toList();
  }

  private static Saving of(Explanation statement) {
    long rows = statement.shuffles().mapToLong(Saving::rowsSparedBy).sum();
    return new Saving(
        statement.file(),
        statement.line(),
        statement.statement(),
        rows,
        rows / ROWS_A_SECOND,
        statement.shuffles().filter(ShuffleVerdict::staysSkewed).count(),
        statement.shuffles().filter(shuffle -> shuffle.outcome().equals("unknown")).count());
  }

  private static long rowsSparedBy(ShuffleVerdict shuffle) {
    List<Long> rows =
        ROWS.matcher(shuffle.expectedLoad())
            .results()
            .map(each -> Long.valueOf(each.group(1).replace(",", "")))
            .toList();
    return rows.size() == 2 ? Math.max(0, rows.get(0) - rows.get(1)) : 0;
  }
}
