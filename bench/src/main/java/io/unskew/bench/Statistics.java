package io.unskew.bench;

import java.util.stream.DoubleStream;

/** Arithmetic on measured values. */
final class Statistics {
  private Statistics() {}

  static double median(DoubleStream values) {
    double[] sorted = values.sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }
}
