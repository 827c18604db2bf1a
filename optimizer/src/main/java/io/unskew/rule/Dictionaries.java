package io.unskew.rule;

import io.unskew.evidence.Dictionary;
import io.unskew.evidence.DictionarySource;
import io.unskew.plan.DictionaryFormat;
import io.unskew.plan.EncodedColumns;
import io.unskew.plan.ShuffleInput;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * ORC and Parquet store the distinct values of a column once in each file. So every part of a hot
 * key repeats them, unless its reducer would have written them anyway.
 */
final class Dictionaries {
  private static final double COMPRESSION = 0.5;
  private static final double ALLOWED_GROWTH = 0.1;

  /** So many rows make up for dictionaries of a megabyte a column, and need no sample. */
  private static final double PLENTY_OF_ROWS = 5_000_000;

  /**
   * A column that was not sampled is taken to have so many, or fewer if the size gate is lowered.
   */
  private static final int UNSEEN_TEXTS = 20_000;

  private static final double ROWS_OF_AN_UNSEEN_TEXT = 50;

  private static final int BYTES_OF_AN_UNSEEN_TEXT = 32;

  private final double fairShare;
  private final double bytesOfARow;
  private final List<List<Dictionary>> byFile = new ArrayList<>();

  Dictionaries(Case at, DictionarySource source) {
    ShuffleInput input = at.shuffle.inputs().get(at.skew.census().largestInput());
    fairShare = at.skew.load() / at.skew.reducers();
    bytesOfARow = at.shuffle.writes().leastBytesOfARow(input);
    if (at.shuffle.writes().leaveFilesForEachTask() && fairShare < PLENTY_OF_ROWS) {
      input
          .encodedColumns()
          .forEach(
              columns ->
                  byFile.add(keptOf(columns, source.dictionariesOf(columns), at.limits.minRows)));
    }
  }

  private static List<Dictionary> keptOf(
      EncodedColumns columns, Map<Integer, Dictionary> sampled, long minRows) {
    double unseenTexts = Math.min(UNSEEN_TEXTS, 1 + minRows / ROWS_OF_AN_UNSEEN_TEXT);
    List<Dictionary> kept = new ArrayList<>();
    for (int slot : columns.slots) {
      Dictionary found = sampled.get(slot);
      if (found == null && DictionaryFormat.holdsText(columns.feed.slotTypes().get(slot))) {
        kept.add(new Dictionary(unseenTexts, BYTES_OF_AN_UNSEEN_TEXT, 1));
      } else if (found != null && columns.format.keeps(found.entries, found.bytesOfAnEntry)) {
        kept.add(found);
      }
    }
    return kept;
  }

  /**
   * The rows that make up for one more copy, in a file that has so many other rows; 0 if a
   * reducer's fair share does.
   */
  double rowsThatPayForACopy(double otherRows) {
    return rowsThatPayFor(fairShare, otherRows) > fairShare
        ? rowsThatPayFor(Double.POSITIVE_INFINITY, otherRows)
        : 0;
  }

  private double rowsThatPayFor(double hotRows, double otherRows) {
    double bytes =
        byFile.stream()
            .mapToDouble(
                file ->
                    file.stream()
                        .mapToDouble(column -> column.bytesAddedBy(hotRows, otherRows))
                        .sum())
            .max()
            .orElse(0);
    return COMPRESSION * bytes / ALLOWED_GROWTH / bytesOfARow;
  }
}
