package io.unskew.sample;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import io.unskew.evidence.Dictionary;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Estimates a column's dictionary by capture and recapture: the fewer values two halves of a sample
 * have in common, the more there are. Values that repeat only in neighbouring rows do not count.
 */
final class Recurrence {
  private static final int MOST_VALUES = 16_384;
  static final long MOST_HEAP_BYTES = 40L * MOST_VALUES;

  private final List<Value> values = new ArrayList<>();

  private static final class Value {
    final int key;
    final boolean inFirstHalf;
    final int hash;
    final int bytes;

    Value(int key, boolean inFirstHalf, String text) {
      this.key = key;
      this.inFirstHalf = inFirstHalf;
      this.hash = text.hashCode();
      this.bytes = text.length();
    }
  }

  /** Takes a slot's value, or each of those in an array, a map or a struct. */
  void add(int key, boolean inFirstHalf, @Nullable Object value) {
    if (value instanceof Map) {
      ((Map<?, ?>) value).forEach((name, each) -> add(key, inFirstHalf, asList(name, each)));
    } else if (value instanceof Collection) {
      ((Collection<?>) value).forEach(each -> add(key, inFirstHalf, each));
    } else if (value != null && values.size() < MOST_VALUES) {
      values.add(new Value(key, inFirstHalf, value.toString()));
    }
  }

  Dictionary dictionary(IntPredicate isHot) {
    Map<Integer, Integer> captured = bytesByHash(select(isHot, true));
    List<Value> hot = select(isHot, false);
    List<Value> others = select(isHot.negate(), false);
    Map<Integer, Integer> recaptured = bytesByHash(hot);
    double pairs = (double) captured.size() * recaptured.size();
    recaptured.keySet().retainAll(captured.keySet());
    if (recaptured.isEmpty()) {
      return Dictionary.NONE;
    }
    return new Dictionary(
        pairs / recaptured.size(),
        recaptured.values().stream().mapToInt(bytes -> bytes).average().orElse(0),
        others.isEmpty() ? 1 : Math.min(1, shareIn(captured, others) / shareIn(captured, hot)));
  }

  private List<Value> select(IntPredicate keys, boolean firstHalf) {
    return values.stream()
        .filter(value -> value.inFirstHalf == firstHalf && keys.test(value.key))
        .collect(toList());
  }

  private static Map<Integer, Integer> bytesByHash(List<Value> some) {
    return some.stream().collect(toMap(value -> value.hash, value -> value.bytes, Math::max));
  }

  private static double shareIn(Map<Integer, Integer> known, List<Value> some) {
    return (double) some.stream().filter(value -> known.containsKey(value.hash)).count()
        / some.size();
  }
}
