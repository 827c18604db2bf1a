package io.unskew.remedy.parts.task;

import io.unskew.balance.Hashes;
import io.unskew.balance.RangeCuts;
import io.unskew.balance.Route;
import io.unskew.exec.SinkStage;
import io.unskew.exec.Trait;
import io.unskew.remedy.salt.task.Salt;
import io.unskew.verdict.Words;
import java.io.IOException;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.ql.io.HiveKey;
import org.apache.hadoop.hive.ql.plan.Explain;
import org.apache.hadoop.hive.ql.plan.Explain.Level;
import org.apache.hadoop.hive.ql.plan.Explain.Vectorization;
import org.apache.hadoop.io.BytesWritable;
import org.apache.hadoop.mapred.OutputCollector;

/** Sends each row to one of the writers that share the reducer which Hive has picked for it. */
@Explain(
    displayName = "Writer Parts",
    explainLevels = {Level.USER, Level.DEFAULT, Level.EXTENDED},
    vectorization = Vectorization.OPERATOR_PATH)
public final class PartRouter extends SinkStage {
  private static final long serialVersionUID = 1L;

  /** For each of Hive's reducers. */
  private final RangeCuts[] cuts;

  private final Salt salt;

  public PartRouter(RangeCuts[] cuts, Salt salt) {
    this.cuts = cuts;
    this.salt = salt;
    StringJoiner ways = new StringJoiner(", and tied rows ");
    if (readsKeys()) {
      ways.add("by ranges of their order");
    }
    if (dealsRows()) {
      ways.add(salt.description());
    }
    explain("those of " + Words.count(cuts.length, "reducer") + " shared out " + ways);
  }

  private boolean readsKeys() {
    return Arrays.stream(cuts).anyMatch(origin -> origin.bounds.length > 0);
  }

  private boolean dealsRows() {
    return Arrays.stream(cuts).anyMatch(RangeCuts::dealsRows);
  }

  @Override
  protected String kind() {
    return "PARTS";
  }

  @Override
  public Set<Trait> traits() {
    Set<Trait> traits = EnumSet.of(Trait.DIVIDES_KEYS);
    if (readsKeys()) {
      Collections.addAll(traits, Trait.READS_KEY, Trait.HOLDS_VALUES);
    }
    if (dealsRows()) {
      traits.addAll(salt.reads());
    }
    if (Arrays.stream(cuts).allMatch(RangeCuts::keepsOrder)) {
      traits.add(Trait.KEEPS_ORDER);
    }
    return traits;
  }

  /**
   * Empty if two of Hive's reducers share a writer. One that gets no rows counts as the first
   * reducer's.
   */
  @Override
  public Optional<int[]> origins() {
    SortedMap<Integer, Integer> byWriter = new TreeMap<>();
    for (int origin = 0; origin < cuts.length; origin++) {
      for (Route route : cuts[origin].routes) {
        for (int writer : route.reducers) {
          byWriter.putIfAbsent(writer, origin);
          if (writer < origin || !Objects.equals(byWriter.get(writer), origin)) {
            return Optional.empty();
          }
        }
      }
    }
    return Optional.of(
        IntStream.rangeClosed(0, byWriter.lastKey())
            .map(writer -> byWriter.getOrDefault(writer, 0))
            .toArray());
  }

  @Override
  public Run open(Context task, OutputCollector<HiveKey, BytesWritable> next) {
    return new Routing(task, next);
  }

  @Override
  protected void rehearse(Run run) throws IOException {
    sendMadeUpRows(run, new byte[1], IntStream.range(0, cuts.length).toArray());
  }

  private final class Routing implements Run {
    private final Context task;
    private final OutputCollector<HiveKey, BytesWritable> next;
    private final Salt.Chooser[][] salts = new Salt.Chooser[cuts.length][];
    private long rowsSpread;

    Routing(Context task, OutputCollector<HiveKey, BytesWritable> next) {
      this.task = task;
      this.next = next;
      Arrays.setAll(
          salts,
          origin ->
              Arrays.stream(cuts[origin].routes)
                  .map(route -> salt.chooser(route, task.taskIndex()))
                  .toArray(Salt.Chooser[]::new));
    }

    @Override
    public void collect(HiveKey key, BytesWritable value) throws IOException {
      int hash = key.hashCode();
      int origin = Hashes.reducerOf(hash, cuts.length);
      int place = placeAmong(cuts[origin].bounds, key);
      int writer = cuts[origin].routes[place].reducers[salts[origin][place].choose(key, value)];
      rowsSpread += writer == origin ? 0 : 1;
      key.setHashCode(writer);
      next.collect(key, value);
      // Vectorized sinks reuse the key for a run of equal keys.
      key.setHashCode(hash);
    }

    @Override
    public void finish() {
      task.count("ROWS_SPREAD", rowsSpread);
    }
  }

  /** By the bytes, as the shuffle sorts, so NULLs, ties and directions are the query's own. */
  private static int placeAmong(byte[][] bounds, HiveKey key) {
    int low = 0;
    for (int high = bounds.length; low < high; ) {
      int middle = (low + high) >>> 1;
      int order = key.compareTo(bounds[middle], 0, bounds[middle].length);
      if (order == 0) {
        return 2 * middle + 1;
      } else if (order < 0) {
        high = middle;
      } else {
        low = middle + 1;
      }
    }
    return 2 * low;
  }
}
