package io.unskew.rule;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Dictionary;
import io.unskew.evidence.DictionarySource;
import io.unskew.plan.EncodedColumns;
import io.unskew.plan.ShuffleInput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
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
  private static final int UNSEEN_VALUES = 20_000;

  private static final double ROWS_OF_AN_UNSEEN_VALUE = 50;
  private static final int BYTES_OF_AN_UNSEEN_TEXT = 32;
  private static final int BYTES_OF_AN_UNSEEN_ROW = 2;

  /** What even a row that only repeats others takes, such as one of a many-to-many key. */
  private static final double LEAST_BYTES_OF_A_ROW = 0.05;

  /** Fewer rows of a dimension weigh no more than a file's footer. */
  private static final int FEW_MATCHES = 16;

  private final Case at;
  private final DictionarySource source;
  private final double fairShare;
  private final List<Dictionary> ofSpreadRows = new ArrayList<>();
  private double bytesOfCopiedRows;
  private double bytesOfARow = LEAST_BYTES_OF_A_ROW;

  Dictionaries(Case at, DictionarySource source) {
    this.at = at;
    this.source = source;
    this.fairShare = at.skew.load() / at.skew.reducers();
    double rowsIn = at.skew.census().rows();
    if (!at.shuffle.writes().leaveFilesForEachTask()
        || rowsIn / at.skew.reducers() >= PLENTY_OF_ROWS) {
      return;
    }
    ShuffleInput big =
        Collections.max(
            at.shuffle.inputs(),
            Comparator.comparingDouble(this::hotRowsOf)
                .thenComparingDouble(input -> at.skew.census().rows(input.position())));
    at.shuffle.inputs().stream().filter(input -> !input.equals(big)).forEach(this::addCopiedRows);
    List<EncodedColumns> feeds = big.encodedColumns();
    if (bytesOfCopiedRows > 0 || feeds.stream().anyMatch(EncodedColumns::mayHaveADictionary)) {
      for (EncodedColumns feed : feeds) {
        for (Dictionary column : dictionariesOf(feed)) {
          bytesOfARow += column.bytesOfARow * rowsIn / at.skew.load() / feeds.size();
          if (feed.format.keeps(
              column.isText, column.entries, column.bytesOfAnEntry, column.shareOfDistinct)) {
            ofSpreadRows.add(column);
          }
        }
      }
    }
  }

  /** Of the hottest key; 0 if none is known. */
  private double hotRowsOf(ShuffleInput input) {
    return at.skew.keys().stream().limit(1).mapToDouble(key -> key.rows(input.position())).sum();
  }

  /** Each part gets all the hottest key's matches, and so all their texts. */
  private void addCopiedRows(ShuffleInput dimension) {
    double matches = hotRowsOf(dimension);
    for (EncodedColumns feed : dimension.encodedColumns()) {
      if (matches > FEW_MATCHES && feed.slots.stream().anyMatch(feed::isText)) {
        for (Dictionary column : dictionariesOf(feed)) {
          double texts = column.entries == 0 ? matches : Math.min(matches, column.entries);
          if (column.isText) {
            bytesOfCopiedRows += texts * column.bytesOfAnEntry;
          }
        }
      }
    }
  }

  private List<Dictionary> dictionariesOf(EncodedColumns feed) {
    Map<Integer, List<Dictionary>> sampled = source.dictionariesOf(feed);
    return feed.slots.stream()
        .flatMap(slot -> sampled.getOrDefault(slot, singletonList(unseen(feed, slot))).stream())
        .collect(toList());
  }

  /** A number may take no room at all in ORC, as a row number does. */
  private Dictionary unseen(EncodedColumns feed, int slot) {
    boolean isText = feed.isText(slot);
    return new Dictionary(
        isText,
        Math.min(UNSEEN_VALUES, 1 + at.limits.minRows / ROWS_OF_AN_UNSEEN_VALUE),
        isText ? BYTES_OF_AN_UNSEEN_TEXT : Long.BYTES,
        0,
        feed.format.encodes(isText) ? BYTES_OF_AN_UNSEEN_ROW : 0,
        1,
        1);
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
        bytesOfCopiedRows
            + ofSpreadRows.stream()
                .mapToDouble(column -> column.bytesAddedBy(hotRows, otherRows))
                .sum();
    return COMPRESSION * bytes / ALLOWED_GROWTH / bytesOfARow;
  }
}
