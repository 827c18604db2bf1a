package io.unskew.balance;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;

import io.unskew.verdict.Evidence;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.datasketches.frequencies.ErrorType;
import org.apache.datasketches.frequencies.LongsSketch;

/** What is known of the keys of one input of a shuffle. Immutable. */
public final class KeyProfile {
  /** The share given to a key that is said, but not measured, to be hot. */
  private static final double ASSUMED_SHARE = 0.25;

  /** A measured share that needs no such help. */
  private static final double CLEARLY_HOT_SHARE = 0.05;

  /** Finds every key with more than 0.02% of the rows, in 300 KB. */
  private static final int SKETCH_SIZE = 1 << 14;

  private static final int KEY_GROUPS = 1024;

  private final List<SampleRun> runs;
  private final double evenRows;
  private final Map<Long, byte[]> unmatchableKeys;
  private final List<Evidence> sources;
  private final Trust trust;

  private KeyProfile(
      List<SampleRun> runs,
      double evenRows,
      Map<Long, byte[]> unmatchableKeys,
      List<Evidence> sources,
      Trust trust) {
    this.runs = runs;
    this.evenRows = evenRows;
    this.unmatchableKeys = unmatchableKeys;
    this.sources = sources;
    this.trust = trust;
  }

  /** Nothing but a guess at the number of rows. */
  public static KeyProfile unknown(double rows) {
    return new KeyProfile(emptyList(), rows, Collections.emptyMap(), emptyList(), Trust.NONE);
  }

  /**
   * Makes a profile of runs and of rows whose keys are taken to be even.
   *
   * @param runs in the order in which they lie in the table
   * @param unmatchableKeys the bytes of the keys that cannot match, by their ids
   */
  public static KeyProfile measured(
      List<SampleRun> runs, double evenRows, Map<Long, byte[]> unmatchableKeys) {
    return new KeyProfile(runs, evenRows, unmatchableKeys, emptyList(), Trust.FULL);
  }

  /** The profile of a UNION ALL. */
  public KeyProfile plus(KeyProfile other) {
    return new KeyProfile(
        concat(runs, other.runs),
        evenRows + other.evenRows,
        merge(unmatchableKeys, other.unmatchableKeys),
        sources,
        trustOfUnion(other));
  }

  /** A member of which nothing is known leaves a gap, unless it has no rows. */
  private Trust trustOfUnion(KeyProfile other) {
    if (trust == Trust.NONE && other.trust != Trust.NONE) {
      return other.trustOfUnion(this);
    }
    return other.trust == Trust.NONE
        ? trust.atMost(other.rows() > 0 ? Trust.PARTIAL : trust)
        : trust.atMost(other.trust);
  }

  public KeyProfile trustedAtMost(Trust most) {
    return new KeyProfile(runs, evenRows, unmatchableKeys, sources, trust.atMost(most));
  }

  /** This profile in place of an earlier one, whose sources it still names. */
  public KeyProfile replacing(KeyProfile earlier) {
    return new KeyProfile(runs, evenRows, unmatchableKeys, earlier.sources, trust);
  }

  public KeyProfile citing(Evidence source) {
    return new KeyProfile(
        runs, evenRows, unmatchableKeys, concat(sources, singletonList(source)), trust);
  }

  /** With these keys hot, whatever was known of them, and the same number of rows. */
  public KeyProfile assumingHot(Collection<Long> keys, Map<Long, byte[]> theirBytes) {
    double rows = Math.max(1, rows());
    List<Long> distinct = new ArrayList<>(new LinkedHashSet<>(keys));
    Estimates known = tallyKeys(distinct);
    List<SampleRun> all = new ArrayList<>(runs);
    double added = 0;
    for (int i = 0; i < distinct.size(); i++) {
      if (known.rows(i) < CLEARLY_HOT_SHARE * rows) {
        all.add(SampleRun.stated(distinct.get(i), ASSUMED_SHARE * rows));
        added += ASSUMED_SHARE * rows;
      }
    }
    double shrink = rows / (rows + added);
    all.replaceAll(run -> run.scaled(shrink));
    return new KeyProfile(
        all,
        evenRows * shrink,
        merge(unmatchableKeys, theirBytes),
        sources,
        added > 0 ? Trust.GUESS : trust);
  }

  public double rows() {
    return evenRows + runs.stream().mapToDouble(SampleRun::rows).sum();
  }

  /** The rows that are in no {@link #stats}. */
  public double evenRows() {
    return evenRows;
  }

  /** How many keys were read. */
  public long size() {
    return runs.stream().mapToLong(run -> run.keys.length).sum();
  }

  public Trust trust() {
    return trust;
  }

  /** Whether every row was read. */
  public boolean isWhole() {
    return runs.stream().allMatch(run -> run.unseen == 0);
  }

  public List<Evidence> sources() {
    return sources;
  }

  public Optional<byte[]> bytesOf(long unmatchableKey) {
    return Optional.ofNullable(unmatchableKeys.get(unmatchableKey));
  }

  /** Candidates for hot keys, most frequent first. */
  public LongStream frequentKeys() {
    LongsSketch sketch = new LongsSketch(SKETCH_SIZE);
    for (SampleRun run : runs) {
      long weight = Math.max(1, Math.round(run.weight));
      for (long key : run.keys) {
        sketch.update(key, weight);
      }
    }
    return Arrays.stream(sketch.getFrequentItems(ErrorType.NO_FALSE_NEGATIVES))
        .mapToLong(LongsSketch.Row::getItem);
  }

  /**
   * Whether a key's share depends on the place in the table, as in a sorted one. In a run of n
   * shuffled rows, a count has a standard error of at most half the root of n; this asks for six.
   */
  public boolean isClustered() {
    int[] overall = countByGroup(runs.stream().flatMapToLong(run -> Arrays.stream(run.keys)));
    double size = size();
    for (SampleRun run : runs) {
      int[] inRun = countByGroup(Arrays.stream(run.keys));
      double tolerance = 3 * Math.sqrt(run.keys.length);
      for (int group = 0; group < KEY_GROUPS; group++) {
        if (Math.abs(inRun[group] - overall[group] / size * run.keys.length) > tolerance) {
          return true;
        }
      }
    }
    return false;
  }

  private static int[] countByGroup(LongStream keys) {
    int[] counts = new int[KEY_GROUPS];
    keys.forEach(key -> counts[Hashes.reducerOf(Hashes.mix(Long.hashCode(key)), KEY_GROUPS)]++);
    return counts;
  }

  public Estimates tallyKeys(List<Long> keys) {
    Map<Long, Integer> places = new HashMap<>();
    keys.forEach(key -> places.put(key, places.size()));
    return stats(keys.size(), key -> places.getOrDefault(key, -1));
  }

  /**
   * Estimates the rows in each category; {@code categoryOf} gives -1 for a key in none.
   *
   * <p>Neighbouring rows are often alike, so a sample of runs is worth less than its number of
   * rows. The variance is therefore taken from the differences between successive runs. A key that
   * fills one run alone stays in doubt, while one that fills a stretch of a sorted table does not.
   */
  public Estimates stats(int categories, LongToIntFunction categoryOf) {
    double[] rows = new double[categories];
    double[] ifIndependent = new double[categories];
    List<int[]> categorized = new ArrayList<>();
    for (SampleRun run : runs) {
      int[] ofRun = Arrays.stream(run.keys).mapToInt(categoryOf).filter(c -> c >= 0).toArray();
      for (int category : ofRun) {
        rows[category] += run.weight;
        ifIndependent[category] += run.weight * run.weight * run.unseen;
      }
      categorized.add(ofRun);
    }
    double[] variances = successiveDifferences(categorized, rows);
    Arrays.setAll(variances, category -> Math.max(variances[category], ifIndependent[category]));
    return new Estimates(rows, variances);
  }

  private double[] successiveDifferences(List<int[]> categorized, double[] rows) {
    double total = rows() - evenRows;
    double[] variances = new double[rows.length];
    double[] previous = new double[rows.length];
    double[] surplus = new double[rows.length];
    for (int i = 0; i < runs.size(); i++) {
      SampleRun run = runs.get(i);
      if (run.unseen > 0 && run.keys.length > 0) {
        Arrays.setAll(surplus, category -> -run.rows() * rows[category] / total);
        for (int category : categorized.get(i)) {
          surplus[category] += run.weight;
        }
        for (int category = 0; category < rows.length; category++) {
          double step = surplus[category] - previous[category];
          variances[category] += run.unseen * step * step / 2;
          previous[category] = surplus[category];
        }
      }
    }
    return variances;
  }

  private static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).collect(toList());
  }

  private static Map<Long, byte[]> merge(Map<Long, byte[]> first, Map<Long, byte[]> second) {
    Map<Long, byte[]> both = new HashMap<>(second);
    both.putAll(first);
    return both;
  }

  /** As if these keys had no rows. */
  KeyProfile without(Set<Long> keys) {
    List<SampleRun> rest = runs.stream().map(run -> run.without(keys)).collect(toList());
    return new KeyProfile(rest, evenRows, unmatchableKeys, sources, trust);
  }

  boolean assumesShares() {
    return sources.stream().anyMatch(each -> each.source == Evidence.Source.HINTED_KEYS)
        || runs.stream().allMatch(run -> run.keys.length <= 1);
  }

  List<SampleRun> runs() {
    return runs;
  }

  Stream<WholeKey> wholeKeys() {
    return runs.stream().flatMap(run -> run.wholeKeys.stream());
  }

  public long heapBytes() {
    return Long.BYTES * size() + wholeKeys().mapToLong(WholeKey::heapBytes).sum();
  }
}
