package io.unskew.cli.report;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** The rows or bytes of each bucket, file or reducer. */
public record Loads(List<Long> values) {
  /** An imbalance above this is worth mending. */
  public static final double UNEVEN = 1.5;

  /** Numbers {@code count} slots from 0; those that {@code values} lacks are empty. */
  public static Loads of(int count, Map<Integer, Long> values) {
    return new Loads(IntStream.range(0, count).mapToObj(i -> values.getOrDefault(i, 0L)).toList());
  }

  public long total() {
    return values.stream().mapToLong(Long::longValue).sum();
  }

  public long max() {
    return values.stream().mapToLong(Long::longValue).max().orElse(0);
  }

  public double mean() {
    return values.isEmpty() ? 0 : (double) total() / values.size();
  }

  /** The fullest as a multiple of the mean: 1 is perfectly even. */
  @JsonProperty
  public double imbalance() {
    return max() == 0 ? 1 : max() / mean();
  }
}
