package io.unskew.sample;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** An item that was drawn from many, and how many it stands for. */
final class Picked<T> {
  final T item;
  final double standsFor;

  Picked(T item, double standsFor) {
    this.item = item;
    this.standsFor = standsFor;
  }

  /**
   * Draws about {@code count} items at even steps through the list. Half of an item's chance goes
   * by its size and half does not, since a hot key compresses well and sizes may be stale.
   */
  static <T> List<Picked<T>> from(List<Picked<T>> items, ToDoubleFunction<T> size, int count) {
    return from(items, size, count, 0.5);
  }

  /** {@code phase}, between 0 and 1, is how far into each step the draw falls. */
  static <T> List<Picked<T>> from(
      List<Picked<T>> items, ToDoubleFunction<T> size, int count, double phase) {
    if (items.size() <= count) {
      return items;
    }
    double[] shares = shares(items, size);
    List<Picked<T>> picked = new ArrayList<>();
    double credit = 1 - phase;
    for (int i = 0; i < shares.length; i++) {
      double chance = Math.min(1, count * shares[i]);
      credit += chance;
      if (credit >= 1) {
        credit--;
        picked.add(new Picked<>(items.get(i).item, items.get(i).standsFor / chance));
      }
    }
    return picked;
  }

  /** How to divide an effort among the items, by the same rule. */
  static <T> double[] shares(List<Picked<T>> items, ToDoubleFunction<T> size) {
    double[] sizes =
        items.stream()
            .mapToDouble(p -> p.standsFor * Math.max(1, size.applyAsDouble(p.item)))
            .toArray();
    double total = Arrays.stream(sizes).sum();
    return Arrays.stream(sizes).map(one -> (one / total + 1.0 / sizes.length) / 2).toArray();
  }
}
