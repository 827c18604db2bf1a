package io.unskew.remedy.twophase.task;

import io.unskew.balance.Hashes;
import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.exec.rows.HashIndex;
import io.unskew.exec.rows.KeyTable;
import io.unskew.hive.HiveCompat;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.ql.Context;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.hive.ql.plan.ReduceSinkDesc;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/**
 * Sends a hot group's rows to all reducers, by their whole key. Equal values of a DISTINCT still
 * meet, so each reducer counts values that no other sees.
 *
 * <p>With several DISTINCTs, Hive's sink sends each row once for each, under a tag. One of them may
 * have a hot value of its own. Its repeats are dropped here, and the other aggregates' values,
 * which Hive reads under the first tag, travel apart from it.
 */
@Explain(
    displayName = "Distinct Spreader",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class DistinctSpreader extends SinkStage {
  private static final long serialVersionUID = 1L;

  private final int[] hotHashes;
  private final int tags;
  private final int columnsOfTheFirst;
  private final int valueColumns;
  private final boolean dropsRepeats;

  /**
   * Without hashes, all rows are one group.
   *
   * @param ignoresRepeats whether a row with NULL values adds nothing to any aggregate but a
   *     DISTINCT
   */
  public DistinctSpreader(int[] hotHashes, ReduceSinkDesc sink, boolean ignoresRepeats) {
    List<List<Integer>> distincts = sink.getDistinctColumnIndices();
    this.hotHashes = hotHashes;
    this.tags = distincts == null ? 0 : distincts.size();
    this.columnsOfTheFirst = tags == 0 ? 0 : distincts.get(0).size();
    this.valueColumns = HiveCompat.valueColumns(sink).size();
    this.dropsRepeats =
        ignoresRepeats && tags > (valueColumns == 0 ? 0 : 1) && sink.getOrder().indexOf('-') < 0;
    explain(
        (hotHashes.length == 0 ? "all" : Words.count(hotHashes.length, "group"))
            + " spread by their distinct values");
  }

  @Override
  protected String kind() {
    return "SPREAD";
  }

  @Override
  public Set<Trait> traits() {
    return EnumSet.of(Trait.READS_KEY, Trait.DIVIDES_KEYS);
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Spreader(task, next);
  }

  private final class Spreader implements Run {
    private static final int REMEMBERED = 1024;
    private static final int LONGEST_REMEMBERED = 1024;

    private final OutputCollector<HiveKey, BytesWritable> shuffle;
    private final Context task;
    private final HashIndex hot = new HashIndex(hotHashes);
    private final BytesWritable[] recent =
        Stream.generate(BytesWritable::new).limit(REMEMBERED).toArray(BytesWritable[]::new);
    private final int[] recentHashes = new int[REMEMBERED];

    /** In LazyBinary, one bit for each column, and 0 for NULL. */
    private final BytesWritable nulls = new BytesWritable(new byte[(valueColumns + 7) / 8]);

    private final HiveKey keyOfTheValues = new HiveKey();
    private int hashOfTheRow;

    private long rowsSpread;

    Spreader(Context task, OutputCollector<HiveKey, BytesWritable> shuffle) {
      this.task = task;
      this.shuffle = shuffle;
    }

    @Override
    public void finish() {
      task.count("ROWS_SPREAD", rowsSpread);
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      int ofTheGroup = key.hashCode();
      if (hotHashes.length > 0 && hot.indexOf(ofTheGroup) == HashIndex.ABSENT) {
        shuffle.collect(key, value);
        return;
      }
      int hash = KeyTable.hashOf(key.getBytes(), key.getLength());
      rowsSpread++;
      if (tags > 1 && valueColumns > 0 && dropsRepeats) {
        sendValuesApart(key, value, hash);
      }
      if (!dropsRepeats || isNew(key, hash)) {
        key.setHashCode(hash);
        shuffle.collect(key, dropsRepeats ? nulls : value);
        key.setHashCode(ofTheGroup);
      }
    }

    private boolean isNew(HiveKey key, int hash) {
      int place = (hash >>> Short.SIZE) % REMEMBERED;
      boolean isNew = recentHashes[place] != hash || !recent[place].equals(key);
      if (isNew && key.getLength() <= LONGEST_REMEMBERED) {
        recentHashes[place] = hash;
        recent[place].set(key);
      }
      return isNew;
    }

    /**
     * They go under the first tag with NULLs, which no DISTINCT counts, to a reducer that all the
     * row's keys pick together.
     */
    private void sendValuesApart(HiveKey key, BytesWritable value, int hash) throws IOException {
      int tagPlace = key.getDistKeyLength();
      int tag = key.getBytes()[tagPlace];
      hashOfTheRow = tag == 0 ? hash : Hashes.mix(hashOfTheRow) + hash;
      if (tag == 0) {
        int fields = tagPlace + 2;
        keyOfTheValues.set(key.getBytes(), 0, fields);
        keyOfTheValues.setSize(fields + columnsOfTheFirst);
        // After the tag stands the marker of a struct that is not NULL, and a NULL's marker is its
        // opposite.
        Arrays.fill(
            keyOfTheValues.getBytes(),
            fields,
            keyOfTheValues.getLength(),
            (byte) (key.getBytes()[tagPlace + 1] ^ 1));
      } else if (tag == tags - 1) {
        keyOfTheValues.setHashCode(hashOfTheRow);
        shuffle.collect(keyOfTheValues, value);
      }
    }
  }
}
