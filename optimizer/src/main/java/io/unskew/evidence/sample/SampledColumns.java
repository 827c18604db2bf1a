package io.unskew.evidence.sample;

import static java.util.Collections.emptyMap;
import static java.util.Collections.singleton;
import static java.util.Collections.unmodifiableMap;
import static java.util.stream.Collectors.toList;

import io.unskew.balance.Hashes;
import io.unskew.evidence.Dictionary;
import io.unskew.hive.HiveCompat;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.serde2.io.HiveBaseCharWritable;
import org.apache.hadoop.hive.serde2.typeinfo.ListTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.MapTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.StructTypeInfo;
import org.apache.hadoop.hive.serde2.typeinfo.TypeInfo;
import org.apache.hadoop.io.BinaryComparable;
import org.jspecify.annotations.Nullable;

/** The values of some rows, as a columnar file holds them: each field of a column by itself. */
final class SampledColumns {
  private static final int MOST_FIELDS = 64;
  static final long MOST_HEAP_BYTES = MOST_FIELDS * Recurrence.MOST_HEAP_BYTES;
  private static final int MOST_ROWS = 10_000;

  /** The halves of a smaller sample could well share none of 20,000 values. */
  private static final int FEWEST_ROWS = 2000;

  private static final int MOST_ELEMENTS = 2;
  private static final double SHARE_OF_A_HOT_KEY = 0.03;

  private final Map<Integer, Column> bySlot = new HashMap<>();
  private final Map<Integer, List<Recurrence>> fieldsBySlot = new HashMap<>();
  private final List<Integer> keys = new ArrayList<>();
  private final List<Integer> groups = new ArrayList<>();
  private final List<Boolean> inEvenRuns = new ArrayList<>();

  private final Map<Integer, Integer> rowsByFile = new HashMap<>();
  private final int runLength;
  private int file;

  SampledColumns(int runLength) {
    this.runLength = runLength;
  }

  private interface Column {
    void add(@Nullable Object value, float standsFor);
  }

  /** A column is left out if there would be too many fields. */
  void include(int slot, TypeInfo type) {
    List<Recurrence> fields = new ArrayList<>();
    Column column = columnOf(type, fields);
    if (fields() + fields.size() <= MOST_FIELDS) {
      bySlot.put(slot, column);
      fieldsBySlot.put(slot, fields);
    }
  }

  private int fields() {
    return fieldsBySlot.values().stream().mapToInt(List::size).sum();
  }

  long mostHeapBytes() {
    return fields() * Recurrence.MOST_HEAP_BYTES;
  }

  private Column columnOf(TypeInfo type, List<Recurrence> fields) {
    if (type instanceof ListTypeInfo) {
      Column elements = columnOf(((ListTypeInfo) type).getListElementTypeInfo(), fields);
      return (value, standsFor) -> {
        if (value instanceof List) {
          addSome((List<?>) value, elements, standsFor);
        }
      };
    }
    if (type instanceof MapTypeInfo) {
      Column names = columnOf(((MapTypeInfo) type).getMapKeyTypeInfo(), fields);
      Column values = columnOf(((MapTypeInfo) type).getMapValueTypeInfo(), fields);
      return (value, standsFor) -> {
        if (value instanceof Map) {
          addSome(((Map<?, ?>) value).keySet(), names, standsFor);
          addSome(((Map<?, ?>) value).values(), values, standsFor);
        }
      };
    }
    if (type instanceof StructTypeInfo) {
      List<Column> members =
          HiveCompat.fieldTypes((StructTypeInfo) type).stream()
              .map(member -> columnOf(member, fields))
              .collect(toList());
      return (value, standsFor) -> {
        List<?> parts =
            value instanceof Object[] ? Arrays.asList((Object[]) value) : (List<?>) value;
        for (int i = 0; parts != null && i < members.size(); i++) {
          members.get(i).add(parts.get(i), standsFor);
        }
      };
    }
    Recurrence field = new Recurrence(type);
    fields.add(field);
    return (value, standsFor) -> {
      if (value != null) {
        field.add(keys.size(), file, value.toString(), bytesOf(value), standsFor);
      }
    };
  }

  private static int bytesOf(Object value) {
    if (value instanceof HiveBaseCharWritable) {
      return ((HiveBaseCharWritable) value).getTextValue().getLength();
    }
    return value instanceof BinaryComparable
        ? ((BinaryComparable) value).getLength()
        : Math.min(Long.BYTES, value.toString().length());
  }

  private static void addSome(Collection<?> elements, Column to, float standsFor) {
    float each = standsFor * Math.max(1, (float) elements.size() / MOST_ELEMENTS);
    elements.stream().limit(MOST_ELEMENTS).forEach(element -> to.add(element, each));
  }

  /**
   * Rows that arrive together mostly end in one file, so they go to the same half of the sample.
   *
   * @param group the key of an earlier shuffle, by which the rows arrive; 0 if they come as scanned
   */
  void add(Object[] row, int ofFile, int key, int group) {
    file = ofFile;
    if (keys.size() < MOST_ROWS) {
      bySlot.forEach((slot, column) -> column.add(row[slot], 1));
      keys.add(key);
      groups.add(group);
      inEvenRuns.add((file + (rowsByFile.merge(file, 1, Integer::sum) - 1) / runLength) % 2 == 0);
    }
  }

  /** For each column that was included, those of its fields. Empty if the rows were too few. */
  Map<Integer, List<Dictionary>> dictionaries() {
    if (keys.size() < FEWEST_ROWS) {
      return emptyMap();
    }
    Set<Integer> hotKeys = hotKeys();
    Set<Integer> largeGroups = frequentIn(groups).keySet();
    // Where the sample shows no hot key, any may turn out to be one.
    IntPredicate isHot = row -> hotKeys.isEmpty() || hotKeys.contains(keys.get(row));
    IntPredicate inFirstHalf =
        row ->
            largeGroups.contains(groups.get(row))
                ? inEvenRuns.get(row)
                : Hashes.mix(groups.get(row)) < 0;
    Map<Integer, List<Dictionary>> all = new HashMap<>();
    fieldsBySlot.forEach(
        (slot, fields) -> {
          List<Dictionary> found = new ArrayList<>();
          fields.forEach(
              field -> field.dictionary(keys.size(), isHot, inFirstHalf).ifPresent(found::add));
          all.put(slot, found);
        });
    return unmodifiableMap(all);
  }

  /** The hottest alone if it has rows enough, since each key may have texts of its own. */
  private Set<Integer> hotKeys() {
    Map<Integer, Long> frequent = frequentIn(keys);
    return frequent.entrySet().stream()
        .max(Map.Entry.comparingByValue())
        .filter(hottest -> hottest.getValue() >= FEWEST_ROWS)
        .map(hottest -> singleton(hottest.getKey()))
        .orElse(frequent.keySet());
  }

  private static Map<Integer, Long> frequentIn(List<Integer> hashes) {
    Map<Integer, Long> rows =
        hashes.stream().collect(Collectors.groupingBy(hash -> hash, Collectors.counting()));
    rows.values().removeIf(count -> count < SHARE_OF_A_HOT_KEY * hashes.size());
    return rows;
  }
}
