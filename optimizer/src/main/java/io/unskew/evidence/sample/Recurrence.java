package io.unskew.evidence.sample;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.unskew.evidence.Dictionary;
import io.unskew.plan.DictionaryFormat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a column's dictionary by capture and recapture: the fewer values two halves of a sample
 * have in common, the more there are.
 */
final class Recurrence {
  private static final int MOST_VALUES = 10_000;
  static final long MOST_HEAP_BYTES = 40L * MOST_VALUES;

  /** A value that never recurs is taken to shrink to no less than this part of its text. */
  private static final double BEST_COMPRESSION = 0.125;

  /** Rows that are near each other may lie on both sides of a half's end. */
  private static final int SHARED_BY_CHANCE = 4;

  private static final double OFTEN = 0.25;
  private static final double NEARLY_ALWAYS = 0.9;

  private final TypeInfo type;
  private final List<Value> values = new ArrayList<>();

  private final Map<Integer, String> lastByFile = new HashMap<>();

  private static final class Value {
    final int row;
    final int hash;
    final int bytes;
    final float standsFor;
    final boolean repeatsItsNeighbour;
    final boolean exceedsItsNeighbour;

    Value(int row, String text, int bytes, float standsFor, @Nullable String neighbour) {
      this.repeatsItsNeighbour = text.equals(neighbour);
      // Numbers and times of one length sort as their texts do, or the other way if negative.
      this.exceedsItsNeighbour = neighbour != null && text.compareTo(neighbour) > 0;
      this.row = row;
      this.hash = text.hashCode();
      this.bytes = bytes;
      this.standsFor = standsFor;
    }
  }

  Recurrence(TypeInfo type) {
    this.type = type;
  }

  /** An element of an array may stand for several. */
  void add(int row, int file, String text, int bytes, float standsFor) {
    if (values.size() < MOST_VALUES) {
      values.add(new Value(row, text, bytes, standsFor, lastByFile.put(file, text)));
    }
  }

  /** Takes tests of a row's number. Empty if no hot row has a value. */
  Optional<Dictionary> dictionary(int rows, IntPredicate isHot, IntPredicate inFirstHalf) {
    List<Value> hot = of(isHot);
    if (hot.isEmpty()) {
      return Optional.empty();
    }
    int rowsSeen = values.size() < MOST_VALUES ? rows : values.get(MOST_VALUES - 1).row + 1;
    double hotRows = (double) IntStream.range(0, rowsSeen).filter(isHot).count();
    // A value that equals the one before it takes next to no room.
    double changes = (double) hot.stream().filter(value -> !value.repeatsItsNeighbour).count();
    Map<Integer, Integer> bytesByHash =
        hot.stream().collect(toMap(value -> value.hash, value -> value.bytes, Math::max));
    double bytesOfAnEntry =
        bytesByHash.values().stream().mapToInt(each -> each).average().orElse(0);
    Map<Integer, Long> first = counts(of(isHot.and(inFirstHalf)));
    Map<Integer, Long> second = counts(of(isHot.and(inFirstHalf.negate())));
    Map<Integer, Long> others = counts(of(isHot.negate().and(inFirstHalf.negate())));
    // The frequent values are simply counted, or they would hide how many rare ones there are.
    Set<Integer> frequent = new HashSet<>(first.keySet());
    frequent.removeIf(
        hash ->
            !second.containsKey(hash)
                || first.getOrDefault(hash, 0L) + second.getOrDefault(hash, 0L) <= 2);
    long common = second.keySet().stream().filter(first::containsKey).count();
    double pairs = (double) (first.size() - frequent.size()) * (second.size() - frequent.size());
    long rareInBoth = common - frequent.size();
    boolean rareOnesRecur = rareInBoth > SHARED_BY_CHANCE;
    double unique = rareOnesRecur ? 0 : bytesByHash.size() - frequent.size();
    double bytes =
        unique * BEST_COMPRESSION * bytesOfAnEntry
            + (common == 0 ? 0 : changes * entropyInBytes(first, second));
    double entries = frequent.size() + (rareOnesRecur ? pairs / (rareInBoth + 1) : 0);
    double shareOfDistinct = (double) bytesByHash.size() / hot.size();
    double valuesOfARow = hot.stream().mapToDouble(value -> value.standsFor).sum() / hotRows;
    double shared =
        common == 0 || hotRows == rowsSeen
            ? 1
            : Math.min(1, shareIn(first, others) / shareIn(first, second));
    return Optional.of(
        new Dictionary(
            type,
            isCounter(hot, changes),
            entries,
            bytesOfAnEntry,
            shareOfDistinct,
            bytes / hotRows,
            valuesOfARow,
            shared));
  }

  /** A column that seldom changes is stored in runs, which a jump hardly disturbs. */
  private boolean isCounter(List<Value> hot, double changes) {
    double rises = (double) hot.stream().filter(value -> value.exceedsItsNeighbour).count();
    return !DictionaryFormat.holdsText(type)
        && changes >= OFTEN * hot.size()
        && Math.max(rises, changes - rises) >= NEARLY_ALWAYS * changes;
  }

  private List<Value> of(IntPredicate rows) {
    return values.stream().filter(value -> rows.test(value.row)).collect(toList());
  }

  private static Map<Integer, Long> counts(List<Value> some) {
    return some.stream()
        .filter(value -> !value.repeatsItsNeighbour)
        .collect(groupingBy(value -> value.hash, counting()));
  }

  private static double total(Map<Integer, Long> counts) {
    return counts.values().stream().mapToDouble(count -> count).sum();
  }

  private static double shareIn(Map<Integer, Long> known, Map<Integer, Long> counts) {
    return counts.keySet().stream().filter(known::containsKey).mapToDouble(counts::get).sum()
        / Math.max(1, total(counts));
  }

  /** From the chance that two values are equal, which gives less than any encoding needs. */
  private static double entropyInBytes(Map<Integer, Long> first, Map<Integer, Long> second) {
    double equalPairs =
        first.entrySet().stream()
            .mapToDouble(each -> (double) each.getValue() * second.getOrDefault(each.getKey(), 0L))
            .sum();
    return Math.log(total(first) * total(second) / equalPairs) / Math.log(1 << Byte.SIZE);
  }
}
