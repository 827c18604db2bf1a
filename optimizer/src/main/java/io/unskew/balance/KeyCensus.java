package io.unskew.balance;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import io.unskew.verdict.Verdict;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntUnaryOperator;
import java.util.function.LongToIntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** The keys of all the inputs of a shuffle: which are frequent, and how they load the reducers. */
public final class KeyCensus {
  /** A join is skewed if its fullest reducer surely gets this multiple of the mean. */
  private static final double SKEWED = Verdict.EVEN;

  /** Keys below this part of a reducer's fair share even out by themselves. */
  private static final double NEGLIGIBLE = 0.001;

  /** A key counts as frequent if its estimate is so many standard errors above zero. */
  private static final double SIGNIFICANT = 2;

  private final List<KeyProfile> inputs;
  private final boolean multiplies;

  public KeyCensus(List<KeyProfile> inputs) {
    this(inputs, false);
  }

  /** {@code multiplies} says that a key's rows come out once for each combination. */
  public KeyCensus(List<KeyProfile> inputs, boolean multiplies) {
    this.multiplies = multiplies;
    this.inputs = inputs;
  }

  public double rows() {
    return inputs.stream().mapToDouble(KeyProfile::rows).sum();
  }

  public double rows(int input) {
    return inputs.get(input).rows();
  }

  KeyCensus without(Collection<HotKey> keys) {
    Set<Long> ids = keys.stream().map(HotKey::id).collect(toSet());
    return new KeyCensus(
        inputs.stream().map(input -> input.without(ids)).collect(toList()), multiplies);
  }

  public int largestInput() {
    return inputs.indexOf(Collections.max(inputs, Comparator.comparingDouble(KeyProfile::rows)));
  }

  /** About how many keys of the largest input come out of a join. */
  public double keysThatComeOut(boolean needPartners) {
    List<KeyProfile> others = new ArrayList<>(inputs);
    KeyProfile largest = others.remove(largestInput());
    return OutputKeys.of(largest, needPartners ? others : Collections.emptyList());
  }

  /** The frequent keys that may be rerouted, most frequent first. */
  public List<HotKey> frequentKeys(int reducers, int most) {
    List<Long> ids =
        inputs.stream()
            .flatMap(input -> input.frequentKeys().limit(most).boxed())
            .filter(id -> !KeyIds.mustStay(id))
            .distinct()
            .collect(toList());
    List<Estimates> byInput = inputs.stream().map(input -> input.tallyKeys(ids)).collect(toList());
    double smallest = NEGLIGIBLE * rows() / reducers;
    List<HotKey> keys = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      int place = i;
      // A key that was seen once or twice on a side may well have only those rows there.
      double[] rows =
          byInput.stream()
              .mapToDouble(e -> e.atLeast(place, SIGNIFICANT) > 0 ? e.rows(place) : 0)
              .toArray();
      if (Arrays.stream(rows).sum() > Math.max(1, smallest)) {
        hotKey(ids.get(place), rows).ifPresent(keys::add);
      }
    }
    keys.sort(Comparator.<HotKey>comparingDouble(key -> -key.load()).thenComparingLong(HotKey::id));
    return keys.subList(0, Math.min(most, keys.size()));
  }

  private Optional<HotKey> hotKey(long id, double[] rows) {
    if (KeyIds.canMatch(id)) {
      // A sample misses most of a dimension, so each key is taken to have a row there.
      return Optional.of(
          new HotKey(
              id,
              Arrays.stream(rows).map(count -> Math.max(1, count)).toArray(),
              null,
              multiplies && isCounted()));
    }
    return inputs.stream()
        .map(input -> input.bytesOf(id))
        .filter(Optional::isPresent)
        .findFirst()
        .map(bytes -> new HotKey(id, rows, bytes.get(), false));
  }

  /** Two shares that a hint only assumes would multiply to any number. */
  private boolean isCounted() {
    return inputs.stream().allMatch(input -> input.size() > 0 && !input.assumesShares());
  }

  /**
   * The whole keys that the sample has kept of the rows with this hash, in their order. One at
   * which no range may begin is given as the key before it, in whose range it stays.
   */
  public List<byte[]> wholeKeys(int hash) {
    List<byte[]> keys = new ArrayList<>();
    inputs.stream()
        .flatMap(KeyProfile::wholeKeys)
        .filter(key -> key.hash == hash)
        .sorted(Comparator.comparing(key -> key.bytes, WholeKey::compare))
        .forEachOrdered(
            key ->
                keys.add(
                    key.mayBeginARange || keys.isEmpty() ? key.bytes : keys.get(keys.size() - 1)));
    return keys;
  }

  /** The whole keys that the sample has kept of each reducer's rows, in their order. */
  public Map<Integer, List<byte[]>> wholeKeysByReducer(int reducers) {
    return inputs.stream()
        .flatMap(KeyProfile::wholeKeys)
        .sorted(Comparator.comparing(key -> key.bytes, WholeKey::compare))
        .collect(
            groupingBy(
                key -> Hashes.reducerOf(key.hash, reducers),
                Collectors.mapping(key -> key.bytes, toList())));
  }

  /** The rows of the most frequent key that may not be rerouted. */
  public double rowsThatMustStay() {
    List<Long> ids =
        inputs.stream()
            .flatMap(input -> input.frequentKeys().filter(KeyIds::mustStay).limit(1).boxed())
            .collect(toList());
    return ids.isEmpty() ? 0 : stats(1, id -> ids.contains(id) ? 0 : -1).rows(0);
  }

  /** Whether the fullest reducer is overloaded by more than the sample's noise can explain. */
  public boolean isSkewed(int reducers) {
    Estimates loads = stats(reducers, id -> Hashes.reducerOf(KeyIds.hash(id), reducers));
    // The largest of n even loads lies about sqrt(2 ln n) standard errors above their mean.
    double errors = Math.sqrt(2 * Math.log(reducers)) + 0.5;
    double bar = (SKEWED * rows() - evenRows()) / reducers;
    return IntStream.range(0, reducers).anyMatch(reducer -> loads.atLeast(reducer, errors) > bar);
  }

  /** The loads under Hive's own plan. */
  public LoadEstimate asPlanned(int reducers, List<HotKey> frequent) {
    return without(frequent, reducers, IntUnaryOperator.identity()).plus(frequent, HotKey::load);
  }

  /**
   * The loads from all other keys. Differences are shrunk by the part of them that is noise, or the
   * planner would fill hollows that exist only in the sample.
   */
  public LoadEstimate without(Collection<HotKey> keys, int reducers, IntUnaryOperator rehash) {
    Set<Long> excluded = keys.stream().map(HotKey::id).collect(toSet());
    Estimates loads =
        stats(
            reducers,
            id ->
                excluded.contains(id)
                    ? -1
                    : Hashes.reducerOf(rehash.applyAsInt(KeyIds.hash(id)), reducers));
    double mean = IntStream.range(0, reducers).mapToDouble(loads::rows).average().orElse(0);
    double spread =
        IntStream.range(0, reducers).mapToDouble(r -> Math.pow(loads.rows(r) - mean, 2)).sum();
    double noise = IntStream.range(0, reducers).mapToDouble(loads::variance).sum();
    double trust = spread > noise ? 1 - noise / spread : 0;
    return new LoadEstimate(
        IntStream.range(0, reducers)
            .mapToDouble(r -> evenRows() / reducers + mean + trust * (loads.rows(r) - mean))
            .toArray());
  }

  private double evenRows() {
    return inputs.stream().mapToDouble(KeyProfile::evenRows).sum();
  }

  private Estimates stats(int categories, LongToIntFunction categoryOf) {
    Estimates sum = new Estimates(categories);
    inputs.forEach(input -> sum.add(input.stats(categories, categoryOf)));
    return sum;
  }
}
