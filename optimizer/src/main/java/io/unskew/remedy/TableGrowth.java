package io.unskew.remedy;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.evidence.Dictionary;
import io.unskew.evidence.DictionarySource;
import io.unskew.plan.DictionaryFormat;
import io.unskew.plan.EncodedColumns;
import io.unskew.plan.EncodedTable;
import io.unskew.plan.ShuffleInput;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;

/**
 * What it costs a written table to cut a hot key. ORC and Parquet store the distinct values of a
 * column once in each file, so every part repeats them, unless its reducer would have written them
 * anyway. And a column that counts is small only while its rows stay together.
 */
public final class TableGrowth {
  private static final double COMPRESSION = 0.5;
  static final double ALLOWED_GROWTH = 0.1;

  /** What ORC takes for a value of a counter with some gaps. */
  static final double BYTES_OF_A_COUNTER = 0.1;

  /** What it may take in addition if a sort leaves equal keys in another order. */
  private static final double BYTES_OF_DISORDER = 1;

  /** So many rows make up for dictionaries of a megabyte a column. */
  private static final double PLENTY_OF_ROWS = 5_000_000;

  /** A column that was not sampled is taken to have so many. */
  private static final int UNSEEN_VALUES = 20_000;

  private static final int BYTES_OF_AN_UNSEEN_TEXT = 32;
  private static final int BYTES_OF_AN_UNSEEN_ROW = 2;

  /** What even a row that only repeats others takes, such as one of a many-to-many key. */
  private static final double LEAST_BYTES_OF_A_ROW = 0.05;

  /** Fewer rows of a dimension weigh no more than a file's footer. */
  private static final int FEW_MATCHES = 16;

  /** The compressor learns the pattern of a counter's gaps anew in each file. */
  private static final int BYTES_OF_A_PATTERN = 2500;

  private static final int BYTES_OF_A_FOOTER = 2000;

  private final RuleContext context;
  private final EncodedTable table;
  private final DictionaryFormat format;
  private final DictionarySource source;
  private final List<Dictionary> ofSpreadRows = new ArrayList<>();
  private double bytesOfCopiedRows;
  private double counters;
  private double unseenBytes;
  private boolean isThinned;
  private double bytesOfARow = LEAST_BYTES_OF_A_ROW;

  private TableGrowth(RuleContext context, EncodedTable table, DictionarySource source) {
    this.context = context;
    this.table = table;
    this.format = table.format.under(context.conf);
    this.source = source;
  }

  /** Reads data only if the table could grow. */
  static TableGrowth sample(RuleContext context, EncodedTable table, DictionarySource source) {
    TableGrowth growth = new TableGrowth(context, table, source);
    if (growth.mayGetTurns()
        || context.skew.census().rows() / context.skew.reducers() < PLENTY_OF_ROWS) {
      growth.addInputs();
    }
    return growth;
  }

  private boolean mayGetTurns() {
    return context.shuffle.isJoin() && context.skew.isSkewed();
  }

  private void addInputs() {
    ShuffleInput streamed =
        Collections.max(
            context.shuffle.inputs(),
            Comparator.comparingDouble(this::hotRowsOf)
                .thenComparingDouble(input -> context.skew.census().rows(input.position())));
    if (table.hasFilesOfEachReducer) {
      context.shuffle.inputs().stream()
          .filter(input -> !input.equals(streamed))
          .forEach(this::addCopiedRows);
    }
    List<EncodedColumns> programs = table.columnsOf(streamed);
    if (mayGetTurns()
        || bytesOfCopiedRows > 0
        || programs.stream()
            .flatMap(program -> program.slots.stream().map(program::typeOf))
            .anyMatch(format::encodes)) {
      double weight = context.skew.census().rows() / context.skew.load() / programs.size();
      programs.forEach(program -> addSpreadRows(program, weight));
    }
  }

  /** {@code weight} is this scan program's rows as a part of the load. */
  private void addSpreadRows(EncodedColumns program, double weight) {
    isThinned |= program.areThinned;
    Map<Integer, List<Dictionary>> sampled = source.dictionariesOf(program);
    for (Dictionary column : dictionariesOf(program, sampled)) {
      boolean isCounter = column.isCounter && format.storesDifferences();
      counters += isCounter ? weight : 0;
      bytesOfARow += weight * (isCounter ? BYTES_OF_A_COUNTER : column.bytesOfARow);
      if (format.keeps(
          column.type, column.entries, column.bytesOfAnEntry, column.shareOfDistinct)) {
        ofSpreadRows.add(column);
      }
    }
    for (int slot : program.slots) {
      unseenBytes += sampled.containsKey(slot) ? 0 : weight * unseen(program, slot).bytesOfARow;
    }
  }

  /** Of the hottest key; 0 if none is known. */
  private double hotRowsOf(ShuffleInput input) {
    return context.skew.keys().stream()
        .limit(1)
        .mapToDouble(key -> key.rows(input.position()))
        .sum();
  }

  /** Each part gets all the hottest key's matches, and so all their texts. */
  private void addCopiedRows(ShuffleInput build) {
    double matches = hotRowsOf(build);
    for (EncodedColumns program : table.columnsOf(build)) {
      if (matches > FEW_MATCHES && program.slots.stream().anyMatch(program::isText)) {
        for (Dictionary column : dictionariesOf(program, source.dictionariesOf(program))) {
          double texts = column.entries == 0 ? matches : Math.min(matches, column.entries);
          if (DictionaryFormat.holdsText(column.type)) {
            bytesOfCopiedRows += texts * column.bytesOfAnEntry;
          }
        }
      }
    }
  }

  private List<Dictionary> dictionariesOf(
      EncodedColumns program, Map<Integer, List<Dictionary>> sampled) {
    return program.slots.stream()
        .flatMap(slot -> sampled.getOrDefault(slot, singletonList(unseen(program, slot))).stream())
        .collect(toList());
  }

  /** A number may take no room at all in ORC, as a row number does. */
  private Dictionary unseen(EncodedColumns program, int slot) {
    TypeInfo type = program.typeOf(slot);
    return new Dictionary(
        type,
        /* isCounter= */ context.shuffle.isJoin() && !program.isText(slot),
        1 + UNSEEN_VALUES * context.limits.scale(),
        program.isText(slot) ? BYTES_OF_AN_UNSEEN_TEXT : Long.BYTES,
        0,
        format.encodes(type) ? BYTES_OF_AN_UNSEEN_ROW : 0,
        1,
        1);
  }

  /**
   * The rows that make up for one more copy, in a file that has so many other rows; 0 if a
   * reducer's fair share does.
   */
  double rowsThatPayForACopy(double otherRows) {
    double fairShare = context.skew.fairShare();
    return rowsThatPayFor(fairShare, otherRows) > fairShare
        ? rowsThatPayFor(Double.POSITIVE_INFINITY, otherRows)
        : 0;
  }

  /** The rows that make up for so many more bytes in each counter. An unseen text may be free. */
  double rowsThatPayForEachCounter(double bytes) {
    return counters * bytes / ALLOWED_GROWTH / (bytesOfARow - unseenBytes);
  }

  /** Whether the table gets only an unknown part of a key's rows. */
  boolean isThinned() {
    return isThinned;
  }

  /**
   * How far MapReduce's sort mixes the rows of a key depends on their reducer's number, so even a
   * key that only moves can lose its order.
   */
  public boolean bearsAnUnstableSort() {
    return rowsThatPayForEachCounter(BYTES_OF_DISORDER) <= 1;
  }

  /** Whether a further file of this size, which has only hot rows, makes up for its copy. */
  public boolean isPaidForBy(double bytesOfAFile) {
    return bytesOfACopy(Double.POSITIVE_INFINITY, 0)
        <= Math.max(BYTES_OF_A_FOOTER, ALLOWED_GROWTH * bytesOfAFile);
  }

  private double rowsThatPayFor(double hotRows, double otherRows) {
    return bytesOfACopy(hotRows, otherRows) / ALLOWED_GROWTH / bytesOfARow;
  }

  private double bytesOfACopy(double hotRows, double otherRows) {
    double entries =
        ofSpreadRows.stream().mapToDouble(column -> column.bytesAddedBy(hotRows, otherRows)).sum();
    return COMPRESSION * (bytesOfCopiedRows + entries)
        + counters * BYTES_OF_A_PATTERN * context.limits.scale();
  }
}
