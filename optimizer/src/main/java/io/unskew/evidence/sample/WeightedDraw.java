package io.unskew.evidence.sample;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** An item that was drawn from many, and how many it stands for. */
final class WeightedDraw<T> {
  /** Moves each draw within its step, or all might fall on the same bucket of each partition. */
  private static final double GOLDEN_RATIO = (1 + Math.sqrt(5)) / 2;

  final T item;
  final double standsFor;

  WeightedDraw(T item, double standsFor) {
    this.item = item;
    this.standsFor = standsFor;
  }

  WeightedDraw<T> times(double factor) {
    return new WeightedDraw<>(item, standsFor * factor);
  }

  /**
   * Draws about {@code count} items, one in each step through the list. Half of an item's chance
   * goes by its size and half does not, since a hot key compresses well and sizes may be stale.
   */
  static <T> List<WeightedDraw<T>> from(
      List<WeightedDraw<T>> items, ToDoubleFunction<T> size, int count) {
    return from(items, size, count, 0.5);
  }

  /** {@code phase}, between 0 and 1, is how far into its step the first draw falls. */
  static <T> List<WeightedDraw<T>> from(
      List<WeightedDraw<T>> items, ToDoubleFunction<T> size, int count, double phase) {
    if (items.size() <= count) {
      return items;
    }
    double[] shares = shares(items, size);
    List<WeightedDraw<T>> picked = new ArrayList<>();
    double covered = 0;
    int step = 0;
    for (int i = 0; i < shares.length; i++) {
      WeightedDraw<T> candidate = items.get(i);
      double chance = count * shares[i];
      if (chance >= 1) {
        picked.add(candidate);
        continue;
      }
      covered += chance;
      int firstStep = step;
      while (step + (phase + step * GOLDEN_RATIO) % 1 <= covered) {
        step++;
      }
      if (step > firstStep) {
        picked.add(
            new WeightedDraw<>(candidate.item, candidate.standsFor * (step - firstStep) / chance));
      }
    }
    return picked;
  }

  /** Files and folders are often laid out alike, and one phase would miss the same in them all. */
  static double phaseOf(int index, int count) {
    return (index + 0.5) / count;
  }

  /** How to divide an effort among the items, by the same rule. */
  static <T> double[] shares(List<WeightedDraw<T>> items, ToDoubleFunction<T> size) {
    double[] sizes =
        items.stream()
            .mapToDouble(p -> p.standsFor * Math.max(1, size.applyAsDouble(p.item)))
            .toArray();
    double total = Arrays.stream(sizes).sum();
    return Arrays.stream(sizes).map(one -> (one / total + 1.0 / sizes.length) / 2).toArray();
  }
}
